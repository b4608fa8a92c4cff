"""`nodehub open`."""

import os
import sys
from typing import Annotated

import typer

from hub.core.cli_support.common import JsonOption, print_json
from hub.core.cli_support.hub_client import HubClient

app = typer.Typer()


@app.command("open")
def open_page(
    browser: Annotated[bool, typer.Option(help="Open the link if there is a screen.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Print a fresh sign-in link and QR code for the control page."""
    link = HubClient().post("/api/page/links")
    if as_json:
        return print_json(link)
    import webbrowser

    import segno

    segno.make_qr(link["url"], error="l").terminal(compact=True, border=2)
    print(f"On this machine:   {link['localUrl']}")
    if link["url"] != link["localUrl"]:
        print(f"On another device: {link['url']}")
    else:
        print('For other devices, set gateway.bind to "lan", or forward the port with ssh -L.')
    print(f"It signs in one browser, within {link['expiresInSeconds'] // 60} minutes.")
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if browser and desktop and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ:
        # A link of its own, so that the printed one still works on a phone.
        webbrowser.open(HubClient().post("/api/page/links")["localUrl"])
