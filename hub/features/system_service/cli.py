"""`nodehub service`."""

from typing import Annotated, Literal

import typer

from hub.core.cli_support.common import ConfigOption
from hub.core.home import Home

app = typer.Typer()


@app.command()
def service(
    action: Annotated[
        Literal["install", "uninstall", "status", "show"],
        typer.Argument(help="`show` prints the service's definition and changes nothing."),
    ] = "install",
    config: ConfigOption = None,
) -> None:
    """Keep the hub running as a user service: systemd, launchd or a Windows logon task."""
    from hub.features.system_service.manage import manage_hub

    print(manage_hub(action, Home.locate(), config and config.expanduser().absolute()))
