"""Gathers what search, fetch and the browser are told, wherever the config says it."""

import os
from collections.abc import Mapping

from hub.core.config.schema import Config
from hub.core.config.settings import Settings
from hub.features.web.config import Account, Plugin, WebKeys, WebToolKeys
from tools.web.search.services import SERVICES
from tools.web.settings import (
    BrowserSettings,
    FetchSettings,
    SearchService,
    SearchSettings,
    WebSettings,
)


class CurrentWebSettings:
    """Call it for the settings in force. They are gathered again only after an edit."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._config = settings.current
        self._gathered = web_settings(self._config, settings.env)

    def __call__(self) -> WebSettings:
        if self._config is not self._settings.current:
            self._config = self._settings.current
            self._gathered = web_settings(self._config, self._settings.env)
        return self._gathered


def web_settings(config: Config, environment: Mapping[str, str] = os.environ) -> WebSettings:
    web, browser = WebToolKeys.of(config.tools).web, WebKeys.of(config).browser
    attached = {name: p.attaches_to for name, p in browser.profiles.items() if p.attaches_to}
    return WebSettings(
        allow_hosts=web.allow_hosts,
        search=SearchSettings(
            services=_search_services(config, environment),
            **web.search.model_dump(exclude_none=True),
        ),
        fetch=FetchSettings(**web.fetch.model_dump(exclude_none=True)),
        browser=BrowserSettings(
            attached=attached,
            allow_hosts=browser.ssrf_policy.allowed_hostnames,
            **browser.model_dump(exclude_none=True),
        ),
    )


def _search_services(config: Config, environment: Mapping[str, str]) -> tuple[SearchService, ...]:
    search, found = WebToolKeys.of(config.tools).web.search, []
    plugins = {str(name): plugin for name, plugin in WebKeys.of(config).plugins.entries.items()}
    for service in sorted(SERVICES.values(), key=lambda service: service.name != search.provider):
        plugin = plugins.get(service.plugin, Plugin())
        accounts = [getattr(search, service.name), plugin.config.web_search]
        if service.name == "brave":
            accounts += [Account(apiKey=search.api_key), WebKeys.of(config).brave_search]
        # A service with no address of its own is switched on by its address, not by a key.
        essential = "api_key" if service.base_url else "base_url"
        values = {essential: environment.get(service.variable, "").strip()}
        for account in filter(None, accounts):
            values |= {key: value.strip() for key, value in account if value}
        self_hosted = service.name == "firecrawl" and values.get("base_url")
        if plugin.enabled and (values[essential] or self_hosted):
            found.append(SearchService(name=service.name, **values))
    return tuple(found)
