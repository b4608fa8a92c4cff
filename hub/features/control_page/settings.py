"""The settings that the page can change: the model and the time zone."""

import asyncio
from dataclasses import dataclass
from typing import Any
from zoneinfo import available_timezones

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hub.core.api.responses import Body, read_body
from hub.core.config.settings import Settings
from hub.core.errors import HubError
from hub.core.home import Home
from hub.core.store.database import Database
from hub.features.config_editor import config_file
from hub.features.config_editor.json5_edit import KeyPath
from hub.features.control_page.auth import PageAuth, language_of
from hub.features.control_page.model_form import ModelChooser
from tools.translation import Strings

STRINGS = Strings(__file__)
DONE = "first_run_done"


class ZoneForm(Body):
    timezone: str = Field(min_length=1, max_length=100)


@dataclass(frozen=True)
class PageSettings:
    home: Home
    settings: Settings
    db: Database

    def install(self, gate: PageAuth) -> None:
        ModelChooser(self.home, self.settings).install(gate)
        gate.route("POST", "/api/page/timezone", self._timezone)
        gate.route("POST", "/api/page/first-run-done", self._done)

    async def _timezone(self, request: Request) -> Response:
        zone = (await read_body(request, ZoneForm)).timezone
        if zone not in await asyncio.to_thread(available_timezones):
            raise HubError(STRINGS["form.zone"].render(language_of(request)))
        change: dict[KeyPath, Any] = {("agents", "defaults", "userTimezone"): zone}
        await asyncio.to_thread(config_file.change, self.settings.path, self.home.env, change)
        self.settings.refresh()
        return JSONResponse({"ok": True})

    async def _done(self, _: Request) -> Response:
        self.db.put(DONE, True)
        return JSONResponse({"ok": True})
