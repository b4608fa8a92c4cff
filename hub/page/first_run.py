"""The settings that the page can change: the model and the time zone."""

import asyncio
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hub.api.replies import Body, read_body
from hub.bus.events import Events
from hub.config import loading
from hub.config.models import KNOWN_PROVIDERS
from hub.config.settings import Settings
from hub.errors import ConfigError, HubError
from hub.home import Home
from hub.ops import config_file
from hub.ops.config_edit import KeyPath
from hub.ops.model_check import list_models, try_model
from hub.page.gate import Gate
from hub.providers.catalog import Catalog
from hub.store.database import Database
from hub.tasks import Tasks

DONE = "first_run_done"


class ModelForm(Body):
    provider: str = Field(pattern=r"^[a-z0-9._-]{1,64}$")
    model: str = Field("", max_length=200)
    base_url: str | None = Field(None, max_length=500)
    api_key: str | None = Field(None, pattern=r"^[!-~]{1,2000}$")


class ZoneForm(Body):
    timezone: str = Field(min_length=1, max_length=100)


@dataclass(frozen=True)
class FirstRun:
    home: Home
    settings: Settings
    db: Database

    def install(self, gate: Gate) -> None:
        gate.route("POST", "/api/page/models", self._models)
        gate.route("POST", "/api/page/model", self._model)
        gate.route("POST", "/api/page/timezone", self._timezone)
        gate.route("POST", "/api/page/first-run-done", self._done)

    async def _models(self, request: Request) -> Response:
        form = await read_body(request, ModelForm)
        trial = await asyncio.to_thread(self._trial, form)
        endpoint = Catalog(trial).describe(f"{form.provider}/any").endpoint
        lacks_key = endpoint.api_key == "none" and _key_variable(form.provider) is not None
        names = [] if lacks_key else await asyncio.to_thread(list_models, endpoint)
        return JSONResponse({"models": names})

    async def _model(self, request: Request) -> Response:
        form = await read_body(request, ModelForm)
        if not form.model:
            raise HubError("Name a model.")
        trial = await asyncio.to_thread(self._trial, form)
        try:
            warnings = await try_model(Catalog(trial), f"{form.provider}/{form.model}")
        except HubError as error:
            raise HubError(trial.mask(str(error))) from None
        await asyncio.to_thread(self._write, form, self.settings.path, self.home.env)
        self.settings.refresh()
        return JSONResponse({"warnings": warnings})

    async def _timezone(self, request: Request) -> Response:
        zone = (await read_body(request, ZoneForm)).timezone
        change: dict[KeyPath, Any] = {("agents", "defaults", "userTimezone"): zone}
        await asyncio.to_thread(config_file.change, self.settings.path, self.home.env, change)
        self.settings.refresh()
        return JSONResponse({"ok": True})

    async def _done(self, _: Request) -> Response:
        self.db.put(DONE, True)
        return JSONResponse({"ok": True})

    def _trial(self, form: ModelForm) -> Settings:
        """The settings as they would be, so that a model is saved only once it has answered."""
        with tempfile.TemporaryDirectory(dir=self.home.keys) as folder:
            copy = Home(Path(folder))
            config_file.write(copy.config, loading.read_text(self.settings.path))
            if self.home.env.exists():
                config_file.write(copy.env, loading.read_text(self.home.env))
            try:
                self._write(form, copy.config, copy.env)
            except ConfigError as error:
                raise HubError(str(error).replace(folder, str(self.home.root))) from None
            return Settings(copy, copy.config, Events(Tasks()))

    def _write(self, form: ModelForm, path: Path, env_file: Path) -> None:
        provider = ("models", "providers", form.provider)
        changes: dict[KeyPath, Any] = {}
        if form.base_url:
            changes[*provider, "baseUrl"] = form.base_url.strip()
        if form.api_key:
            variable = self._free_variable(form.provider)
            config_file.set_variables(env_file, {variable: form.api_key})
            changes[*provider, "apiKey"] = f"${{{variable}}}"
        if form.model:
            key = self._model_key()
            has_fallbacks = isinstance(config_file.written(path, key), dict)
            changes[(*key, "primary") if has_fallbacks else key] = f"{form.provider}/{form.model}"
        config_file.change(path, env_file, changes)

    def _model_key(self) -> KeyPath:
        config = self.settings.current
        where, entry = config.agents.located()[config.default_agent]
        if entry.model and "[" in where:
            raise HubError(f"{where} has a model of its own. Change it in {self.settings.path}.")
        return (*(where.split(".") if entry.model else ("agents", "defaults")), "model")

    def _free_variable(self, provider: str) -> str:
        """The process's environment wins over `.env`, so a name that it holds cannot be used."""
        name = _key_variable(provider) or f"MODEL_{re.sub(r'[.-]', '_', provider).upper()}_API_KEY"
        return f"NODEHUB_{name}" if name in os.environ else name


def _key_variable(provider: str) -> str | None:
    return KNOWN_PROVIDERS[provider][2] if provider in KNOWN_PROVIDERS else None
