"""The `nodehub` command. Each command imports what it needs when it runs, to start quickly."""

import io
import sys


def main() -> None:
    from hub.cli.app import app
    from hub.core.errors import ConfigError, HubError

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console with a narrow encoding must not turn a reply into a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="nodehub")
    except HubError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
