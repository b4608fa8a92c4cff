"""The settings that the page can change: the model and the time zone."""

import asyncio
from dataclasses import dataclass
from typing import Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hub.api.replies import Body, read_body
from hub.config.settings import Settings
from hub.home import Home
from hub.ops import config_file
from hub.ops.config_edit import KeyPath
from hub.page.gate import Gate
from hub.page.model_choice import ModelChooser
from hub.store.database import Database

DONE = "first_run_done"


class ZoneForm(Body):
    timezone: str = Field(min_length=1, max_length=100)


@dataclass(frozen=True)
class FirstRun:
    home: Home
    settings: Settings
    db: Database

    def install(self, gate: Gate) -> None:
        ModelChooser(self.home, self.settings).install(gate)
        gate.route("POST", "/api/page/timezone", self._timezone)
        gate.route("POST", "/api/page/first-run-done", self._done)

    async def _timezone(self, request: Request) -> Response:
        zone = (await read_body(request, ZoneForm)).timezone
        change: dict[KeyPath, Any] = {("agents", "defaults", "userTimezone"): zone}
        await asyncio.to_thread(config_file.change, self.settings.path, self.home.env, change)
        self.settings.refresh()
        return JSONResponse({"ok": True})

    async def _done(self, _: Request) -> Response:
        self.db.put(DONE, True)
        return JSONResponse({"ok": True})
