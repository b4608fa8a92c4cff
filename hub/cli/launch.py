"""Starts the hub, loading nothing before it has to."""

import gc
from pathlib import Path


def run_hub(config: Path | None = None, *, new_database: bool = False) -> None:
    # Start-up makes many objects and little garbage; `foreground` turns collection back on.
    gc.disable()
    import asyncio

    from hub.cli import foreground
    from hub.core.home import Home

    config = config and config.expanduser().absolute()
    asyncio.run(foreground.serve(Home.locate(), config, new_database=new_database))
