"""Config keys of search, fetch and the browser."""

from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from hub.core.config_section import RootKeys, Section, ToolKeys, with_optional_sections
from tools.web.addresses import parse_allowed
from tools.web.search.services import SERVICES
from tools.web.settings import (
    PROFILE_NAME,
)

if TYPE_CHECKING:
    ProviderName = str
    PluginName = str
else:
    ProviderName = Literal[tuple(SERVICES)]
    PluginName = Literal[tuple(service.plugin for service in SERVICES.values())]


def _check_host(entry: str) -> str:
    parse_allowed(entry)
    return entry


def _check_address(url: str) -> str:
    address = urlsplit(url.strip())
    if url and not (address.scheme in ("http", "https", "ws", "wss") and address.hostname):
        raise ValueError('give a whole address, such as "http://localhost:8080".')
    return url.strip()


Hosts = Annotated[
    tuple[Annotated[str, AfterValidator(_check_host)], ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
Url = Annotated[str, AfterValidator(_check_address)]
ProfileName = Annotated[str, StringConstraints(pattern=PROFILE_NAME, to_lower=True)]


class Account(Section):
    api_key: str | None = None
    base_url: Url | None = None
    model: str | None = None


class PluginConfig(Section):
    web_search: Account = Field(default_factory=Account)


class Plugin(Section):
    enabled: bool = True
    config: PluginConfig = Field(default_factory=PluginConfig)


class Plugins(Section):
    entries: dict[PluginName, Plugin] = Field(default_factory=dict)


# Below, None leaves a value at its default in tools.web.settings.
@with_optional_sections(dict.fromkeys(SERVICES, Account))
class Search(Section):
    enabled: bool | None = None
    provider: ProviderName | None = None
    max_results: int | None = Field(None, ge=1, le=10)
    timeout_seconds: float | None = Field(None, gt=0)
    cache_ttl_minutes: float | None = Field(None, ge=0)
    api_key: str | None = None


class Fetch(Section):
    enabled: bool | None = None
    max_chars: int | None = Field(None, ge=100)
    max_response_bytes: int | None = Field(None, ge=1)
    timeout_seconds: float | None = Field(None, gt=0)
    max_redirects: int | None = Field(None, ge=0, le=20)
    cache_ttl_minutes: float | None = Field(None, ge=0)
    user_agent: str | None = Field(None, pattern=r"^[ -~]+$")


class Web(Section):
    allow_hosts: Hosts = ()
    search: Search = Field(default_factory=Search)
    fetch: Fetch = Field(default_factory=Fetch)


class BrowserProfile(Section):
    cdp_url: Url | None = None
    cdp_port: int | None = Field(None, ge=1, le=65535)
    attach_only: bool = False
    color: str | None = None

    @property
    def attaches_to(self) -> str | None:
        """In OpenClaw, a port alone only says where its own browser listens."""
        local = f"http://127.0.0.1:{self.cdp_port}" if self.cdp_port and self.attach_only else None
        return self.cdp_url or local


class SsrfPolicy(Section):
    allowed_hostnames: Hosts = ()


class Browser(Section):
    enabled: bool | None = None
    headless: bool | None = None
    executable_path: str | None = None
    no_sandbox: bool | None = None
    evaluate_enabled: bool | None = None
    auto_screenshot: bool | None = None
    snapshot_max_chars: int | None = Field(None, ge=500)
    timeout_seconds: float | None = Field(None, gt=0)
    idle_minutes: float | None = Field(None, gt=0)
    max_download_bytes: int | None = Field(None, ge=1)
    default_profile: ProfileName | None = None
    profiles: dict[ProfileName, BrowserProfile] = Field(default_factory=dict)
    ssrf_policy: SsrfPolicy = Field(default_factory=SsrfPolicy)


class WebKeys(RootKeys):
    brave_search: Account = Field(default_factory=Account)
    plugins: Plugins = Field(default_factory=Plugins)
    browser: Browser = Field(default_factory=Browser)


class WebToolKeys(ToolKeys):
    web: Web = Field(default_factory=Web)
