"""Tells the page whether a picture sent to a chat would be seen."""

from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hub.core.api.server import Http
from hub.core.config.settings import Settings
from hub.core.providers.catalog import Catalog
from hub.core.store.sessions import Sessions


@dataclass(frozen=True)
class VisionCheck:
    http: Http
    settings: Settings
    sessions: Sessions
    catalog: Catalog

    async def __call__(self, request: Request) -> Response:
        caller = self.http.caller(request, request.query_params.get("session"))
        session = self.sessions.get(caller.session)
        ref = (await self.catalog.choices(caller.agent, session.model if session else None))[0]
        described = self.settings.current.agent(caller.agent).settings.image_model is not None
        sees = described or (await self.catalog.look_up(ref)).vision
        return JSONResponse({"model": ref, "sees": sees})
