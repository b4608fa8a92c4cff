"""Which model an agent uses, and what is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hub.config.models import KNOWN_PROVIDERS, Api, ModelEntry, Prices, Provider
from hub.config.schema import Config
from hub.config.settings import Settings
from hub.errors import HubError, suggest
from hub.providers import ollama

_BY_KEY = {
    "ANTHROPIC_API_KEY": "anthropic/claude-sonnet-5-5",
    "OPENAI_API_KEY": "openai/gpt-5.6-terra",
}
_WINDOWS = {"anthropic": 200_000, "openai": 128_000, "deepseek": 128_000, "openrouter": 128_000}
_DEFAULT_WINDOW = 32_000


class NoModel(HubError):
    pass


@dataclass(frozen=True)
class Endpoint:
    provider: str
    api: Api
    base_url: str
    api_key: str
    headers: tuple[tuple[str, str], ...]
    proxy: str | None
    timeout: float

    @property
    def kind(self) -> str:
        """The provider's real name, whatever the config calls it, or "custom"."""
        return self.provider if self.provider in KNOWN_PROVIDERS else "custom"

    @property
    def missing_key(self) -> str | None:
        """The variable to set, if this is a provider's own address and nothing opens it."""
        url, _, variable = KNOWN_PROVIDERS.get(self.provider, ("", "", None))
        is_closed = self.base_url == url and self.api_key == "none" and not self.headers
        return variable if is_closed else None


@dataclass(frozen=True)
class Model:
    ref: str
    id: str
    endpoint: Endpoint
    window: int
    max_tokens: int | None
    vision: bool
    prices: Prices | None
    tools: bool = True

    @property
    def has_list_price(self) -> bool:
        return self.endpoint.provider in _WINDOWS


def configured_models(config: Config, env: Mapping[str, str], agent: str) -> tuple[str, ...]:
    """The agent's own choice, else the first model listed, else one that an API key opens."""
    if choice := config.agent(agent).settings.model:
        return choice.refs
    providers = config.models.providers.items()
    listed = [f"{name}/{model.id}" for name, entry in providers for model in entry.models]
    return tuple([*listed, *(ref for key, ref in _BY_KEY.items() if env.get(key))][:1])


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._local: str | None = None
        self._learned: dict[str, ollama.Facts] = {}
        self._toolless: set[str] = set()

    def configured(self, agent: str) -> tuple[str, ...]:
        """The agent's model and its fallbacks, as far as is known without asking anyone."""
        named = configured_models(self._settings.current, self._settings.env, agent)
        return named or ((self._local,) if self._local else ())

    def primary(self, agent: str) -> str | None:
        return next(iter(self.configured(agent)), None)

    async def choices(self, agent: str, wanted: str | None = None) -> tuple[str, ...]:
        """The models to try, in order. Raises NoModel, which says how to add one."""
        if not wanted and not self.configured(agent):
            found = await ollama.first_chat_model(self._endpoint("ollama").base_url)
            self._local = found and f"ollama/{found}"
        refs = tuple(dict.fromkeys([*([wanted] if wanted else []), *self.configured(agent)]))
        if not refs:
            raise NoModel(self.how_to_add())
        return refs

    def how_to_add(self) -> str:
        return (
            "No model is set up yet. Do one of these; none needs a restart:\n"
            "- choose one on the control page (`nodehub open`), under Settings\n"
            "- put `ANTHROPIC_API_KEY=...` or `OPENAI_API_KEY=...` "
            f"in `{self._settings.env_file}`\n"
            "- install Ollama and run `ollama pull qwen3`\n"
            f"- set `models.providers` and `agents.defaults.model` in `{self._settings.path}`\n\n"
            "Meanwhile `/run COMMAND`, `/snap NODE`, `/screen NODE`, `/nodes` "
            "and `nodehub call` work."
        )

    def describe(self, ref: str) -> Model:
        name, _, model_id = ref.partition("/")
        name = name.lower()
        endpoint = self._endpoint(name)
        if not model_id:
            raise HubError(f'Write "{ref}" as provider/model, such as "{name}/NAME".')
        listed = self._settings.current.models.providers.get(name, Provider()).models
        entry = next((model for model in listed if model.id == model_id), ModelEntry(id=model_id))
        model = Model(
            ref=ref,
            id=model_id,
            endpoint=endpoint,
            window=entry.context_window or _WINDOWS.get(name, _DEFAULT_WINDOW),
            max_tokens=entry.max_tokens,
            vision="image" in entry.input if entry.input else name in ("anthropic", "openai"),
            prices=entry.cost,
            tools=ref not in self._toolless,
        )
        if facts := self._learned.get(ref):
            vision = model.vision if entry.input else facts.vision
            window = entry.context_window or facts.window or model.window
            model = replace(model, vision=vision, window=window, tools=model.tools and facts.tools)
        return model

    async def look_up(self, ref: str) -> Model:
        """Like `describe`, but asks Ollama, which would cut a long prompt without a word."""
        model = self.describe(ref)
        unknown = model.endpoint.provider == "ollama" and ref not in self._learned
        if unknown and (facts := await ollama.facts(model.endpoint.base_url, model.id)):
            self._learned[ref] = facts
        return self.describe(ref)

    def can_see(self, ref: str) -> bool:
        try:
            return self.describe(ref).vision
        except HubError:
            return False

    def note_toolless(self, ref: str) -> None:
        self._toolless.add(ref)

    def forget(self) -> None:
        """What servers said may have changed along with the config."""
        self._learned.clear()
        self._toolless.clear()
        self._local = None

    def _endpoint(self, name: str) -> Endpoint:
        providers, env = self._settings.current.models.providers, self._settings.env
        if name not in providers and name not in KNOWN_PROVIDERS:
            hint = suggest(name, [*providers, *KNOWN_PROVIDERS])
            raise HubError(f'There is no provider "{name}". {hint}')
        own = providers.get(name, Provider())
        url, api, variable = KNOWN_PROVIDERS.get(name, ("", "openai-completions", None))
        if name == "ollama" and (host := env.get("OLLAMA_HOST")):
            url = ollama.base_url(host)
        elif variable:
            url = env.get(variable.replace("API_KEY", "BASE_URL")) or url
        return Endpoint(
            provider=name,
            api=own.api or api,
            base_url=own.base_url or url,
            api_key=own.api_key or env.get(variable or "") or "none",
            headers=tuple(own.headers.items()),
            proxy=own.proxy,
            timeout=own.timeout_seconds,
        )
