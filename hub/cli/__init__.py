"""The `nodehub` command. Each command imports what it needs when it runs, to start quickly."""

import io
import sys


def main() -> None:
    from hub.core.errors import ConfigError, HubError

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console with a narrow encoding must not turn a reply into a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    except HubError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)


def _run() -> None:
    # A plain start needs no parser, which would stay in memory for as long as the hub runs.
    if sys.argv[1:] in ([], ["serve"]):
        from hub.cli.launch import run_hub

        run_hub()
    else:
        from hub.cli.app import app

        app(prog_name="nodehub")
