"""`nodehub config`."""

from contextlib import suppress
from typing import Annotated

import typer

from hub.core.cli_support.common import ConfigOption, print_json
from hub.core.cli_support.hub_client import HubClient
from hub.core.errors import HubError
from hub.core.home import Home

app = typer.Typer()
config_app = typer.Typer(no_args_is_help=True)
app.add_typer(config_app, name="config", help="Read or change the config, keeping its comments.")
KeyArgument = Annotated[str, typer.Argument(metavar="KEY", help="Such as tools.exec.mode.")]


@config_app.command("get")
def get_value(key: KeyArgument, config: ConfigOption = None) -> None:
    """Print a value as JSON, as the file has it: ${ENV} is not expanded."""
    from hub.features.config_editor.config_file import parse_key, written

    path = config or Home.locate().config
    if (value := written(path, parse_key(key))) is None:
        raise HubError(f"{key} is not set in {path}.")
    print_json(value)


@config_app.command("set", context_settings={"ignore_unknown_options": True})
def set_value(
    key: KeyArgument,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="JSON5, or else plain text.")],
    config: ConfigOption = None,
) -> None:
    """Set a value, if the config is valid with it. Says if a running hub needs a restart."""
    from hub.features.config_editor import config_file

    home = Home.locate()
    path = config or config_file.ensure(home)
    config_file.change(path, home.env, {config_file.parse_key(key): config_file.parse_value(value)})
    print(f"Set {key} in {path}")
    _mention_restart(home)


@config_app.command("unset")
def unset_value(key: KeyArgument, config: ConfigOption = None) -> None:
    """Remove a key, so that its default applies."""
    from hub.features.config_editor import config_file

    home = Home.locate()
    config_file.remove(config or home.config, home.env, config_file.parse_key(key))
    print(f"Removed {key} from {config or home.config}")
    _mention_restart(home)


def _mention_restart(home: Home) -> None:
    """Only the running hub knows which values it started with."""
    with suppress(HubError):
        for part in HubClient(home, timeout=5).get("/api/status")["parts"]:
            if part["name"] == "Config" and part["summary"].startswith("Restart"):
                print(part["summary"])
