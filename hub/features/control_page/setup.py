"""Wires the control page into the hub."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import cache, partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hub.core.api.files import Files
from hub.core.hub import Hub
from hub.core.known_providers import KINDS
from hub.features.control_page import assets, settings
from hub.features.control_page.auth import PageAuth
from hub.features.control_page.config import ControlPageKeys
from hub.features.control_page.conversation import Conversation
from hub.features.control_page.sign_in import SignIns
from hub.features.control_page.sign_in_routes import SignInRoutes
from hub.features.control_page.vision_check import VisionCheck
from hub.features.disk_space.free_space import low_space
from hub.features.nodes.addresses import HubAddresses
from hub.features.nodes.service import Nodes


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    links, sign_ins = hub.need(HubAddresses), SignIns(hub.db, hub.events, hub.retention)
    gateway = hub.settings.current.gateway

    def network_url() -> str | None:
        reachable = gateway.bind == "lan" or hub.settings.current.gateway.public_url
        return links.url if reachable else None

    gate = PageAuth(hub.http, hub.settings, sign_ins, lambda: links.hosts)
    routes = SignInRoutes(sign_ins, f"http://127.0.0.1:{gateway.port}", network_url)
    routes.install(gate)
    hub.tasks.every(3600, sign_ins.sign_out_idle)
    assets.install(gate)
    settings.PageSettings(hub.home, hub.settings, hub.db).install(gate)
    conversation = Conversation(
        hub.http, hub.db, hub.sessions, hub.agent, hub.approvals, hub.need(Files)
    )
    gate.route("GET", "/api/page/chat", conversation)
    gate.route(
        "GET", "/api/page/sight", VisionCheck(hub.http, hub.settings, hub.sessions, hub.models)
    )
    gate.route("GET", "/api/page/state", partial(_state, hub))
    if ControlPageKeys.of(gateway).control_ui.enabled:
        hub.status.greetings.insert(0, routes.greeting)
    yield


async def _state(hub: Hub, _: Request) -> Response:
    """What every view needs to know."""
    config, nodes = hub.settings.current, hub.need(Nodes).all()
    model = hub.models.primary(config.default_agent)
    agents = [
        {"id": agent.id, "name": agent.name, "model": hub.models.primary(agent.id)}
        for agent in config.all_agents.values()
    ]
    return JSONResponse(
        {
            "version": _version(),
            "configPath": str(hub.settings.path),
            "firstRun": not (hub.db.get(settings.DONE) or (model and hub.sessions.recent(1))),
            "model": model,
            "providers": {
                name: _provider(hub, name) for name in (*KINDS, *config.models.providers)
            },
            "timezone": config.agents.defaults.user_timezone,
            "timezoneInUse": config.timezone.key,
            "today": datetime.now(config.timezone).date().isoformat(),
            "defaultAgent": config.default_agent,
            "agents": agents,
            "devices": [node.name for node in nodes],
            "cameras": [node.name for node in nodes if "camera.snap" in node.commands],
            "pending": len(hub.approvals.pending()),
            "problems": list(filter(None, [hub.settings.problem, low_space(hub.home)])),
        }
    )


def _provider(hub: Hub, name: str) -> dict[str, Any]:
    endpoint = hub.models.describe(f"{name}/any").endpoint
    return {"baseUrl": hub.settings.mask(endpoint.base_url), "hasKey": endpoint.api_key != "none"}


@cache
def _version() -> str:
    from importlib import metadata

    return metadata.version("nodehub")
