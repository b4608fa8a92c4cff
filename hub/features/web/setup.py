"""Offers search, fetch and the browser."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hub.core.hub import Hub
from hub.features.web.settings import CurrentWebSettings
from tools.fs.path_rules import PathRules
from tools.ui.toolset import web_tools


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    settings = hub.provide(CurrentWebSettings(hub.settings))
    async with web_tools(settings, hub.home.root / "web", hub.media, hub.need(PathRules)) as tools:
        hub.tools.add(*tools)
        yield
