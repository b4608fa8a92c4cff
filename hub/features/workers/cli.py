"""`nodehub worker`."""

from pathlib import Path
from typing import Annotated

import typer

from hub.core.home import Home

app = typer.Typer()


@app.command()
def worker(
    groups: Annotated[list[str], typer.Argument(metavar="GROUP...", help="web, ui or both.")],
    code: Annotated[str | None, typer.Option(help="A code or link from `nodehub pair`.")] = None,
    hub: Annotated[
        str | None,
        typer.Option(metavar="HOST:TLSPORT", help="The hub's HTTPS address; turns mDNS off."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="What the hub calls this worker.")] = None,
    chromium: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The browser to use.")
    ] = None,
) -> None:
    """Run search, fetch or the browser on this machine, for a hub on another."""
    from hub.features.workers.launch import run_worker

    run_worker(Home.locate().root, groups, code, hub, name, chromium)
