"""Offers the canvas tool and serves its pages."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hub.core.hub import Hub
from hub.features.canvas.presenter import Presenter
from hub.features.canvas.routes import CanvasRoutes
from hub.features.canvas.store import CanvasStore
from hub.features.canvas.taps import Taps
from hub.features.nodes.addresses import HubAddresses
from hub.features.nodes.service import Nodes
from hub.features.web.settings import CurrentWebSettings
from tools.fs.path_rules import PathRules
from tools.ui.canvas.tool import CanvasServices, canvas


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    settings = hub.need(CurrentWebSettings)

    def link(path: str) -> str:
        gateway = hub.settings.current.gateway
        if gateway.bind == "loopback" and not gateway.public_url:
            return f"http://127.0.0.1:{gateway.port}{path}"
        return hub.need(HubAddresses).url + path

    files = hub.need(PathRules)
    store = CanvasStore(hub.db, hub.events)
    presenter = Presenter(store, hub.media, settings, link)
    CanvasRoutes(hub.http, store, presenter, Taps(hub.agent, hub.policy))
    hub.tools.add(canvas.using(CanvasServices(presenter, hub.need(Nodes), files, settings)))
    try:
        yield
    finally:
        store.close()
