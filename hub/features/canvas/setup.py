from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hub.core.config.sections.web import web_settings
from hub.core.hub import Hub
from hub.features.canvas.presenter import Presenter
from hub.features.canvas.routes import CanvasRoutes
from hub.features.canvas.store import CanvasStore
from hub.features.canvas.taps import Taps
from hub.features.nodes.addresses import HubAddresses
from hub.features.nodes.service import Nodes
from tools.fs.path_rules import PathRules
from tools.ui.canvas.tool import CanvasServices, canvas
from tools.ui.toolset import web_tools
from tools.web.settings import WebSettings


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    config = hub.settings.current
    resolved = web_settings(config, hub.settings.env)

    def settings() -> WebSettings:
        nonlocal config, resolved
        if config is not hub.settings.current:
            config = hub.settings.current
            resolved = web_settings(config, hub.settings.env)
        return resolved

    def link(path: str) -> str:
        gateway = hub.settings.current.gateway
        if gateway.bind == "loopback" and not gateway.public_url:
            return f"http://127.0.0.1:{gateway.port}{path}"
        return hub.need(HubAddresses).url + path

    files = hub.need(PathRules)
    store = CanvasStore(hub.db, hub.events)
    presenter = Presenter(store, hub.media, settings, link)
    CanvasRoutes(hub.http, store, presenter, Taps(hub.agent, hub.policy))
    async with web_tools(settings, hub.home.root / "web", hub.media, files) as tools:
        hub.tools.add(
            *tools, canvas.using(CanvasServices(presenter, hub.need(Nodes), files, settings))
        )
        try:
            yield
        finally:
            store.close()
