"""Which model an agent uses, and what is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hub.config.known_providers import LOCAL_KINDS
from hub.config.models import ModelEntry, Prices, Provider
from hub.config.schema import Config
from hub.config.settings import Settings
from hub.errors import HubError
from hub.providers import ollama
from hub.providers.endpoint import Endpoint as Endpoint
from hub.providers.endpoint import resolve

_BY_KEY = {
    "ANTHROPIC_API_KEY": "anthropic/claude-sonnet-5-5",
    "OPENAI_API_KEY": "openai/gpt-5.6-terra",
}
_WINDOWS = {"anthropic": 200_000, "openai": 128_000, "deepseek": 128_000, "openrouter": 128_000}
_DEFAULT_WINDOW = 32_000
_MOST_TOOLS = dict.fromkeys(("openai", "moonshot", "deepseek", "zai", "groq", "xai"), 128)
_WIDEN = {
    "ollama": "Start Ollama with OLLAMA_CONTEXT_LENGTH=16384.",
    "llamacpp": "Start llama-server with a larger --ctx-size.",
    "lmstudio": "Load it in LM Studio with a larger Context Length.",
    "vllm": "Start vLLM with a larger --max-model-len.",
}


class NoModel(HubError):
    pass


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
    reasoning: bool = False

    @property
    def max_tools(self) -> int | None:
        return _MOST_TOOLS.get(self.endpoint.kind)

    @property
    def how_to_widen(self) -> str:
        """One sentence on getting a larger window."""
        setting = f"models.providers.{self.endpoint.provider}.models"
        return _WIDEN.get(self.endpoint.kind, f"Raise its contextWindow in {setting}.")

    @property
    def has_list_price(self) -> bool:
        return self.endpoint.kind not in (*LOCAL_KINDS, "custom")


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
            reasoning=entry.reasoning,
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

    def forget(self, ref: str | None = None) -> None:
        """Drops what servers said about one model, or about all, so that they are asked again."""
        if ref:
            self._learned.pop(ref, None)
            return
        self._learned.clear()
        self._toolless.clear()
        self._local = None

    def _endpoint(self, name: str) -> Endpoint:
        return resolve(self._settings.current.models, self._settings.env, name)
