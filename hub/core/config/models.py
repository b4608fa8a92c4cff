"""Config keys of models and their providers."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from hub.core.config_section import Section
from hub.core.known_providers import KNOWN_PROVIDERS, Api


def _check_ref(ref: str) -> str:
    provider, _, model = ref.strip().partition("/")
    if not provider or not model:
        raise ValueError(f'write "{ref}" as "provider/model", such as "ollama/qwen3".')
    return f"{provider.lower()}/{model}"


def check_url(url: str) -> str:
    url = url.strip()
    if not url.startswith(("http://", "https://")):
        raise ValueError("start the address with http:// or https://.")
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise ValueError('write a whole address, such as "http://127.0.0.1:8080/v1".')
    return url.rstrip("/")


ModelRef = Annotated[str, AfterValidator(_check_ref)]
WebAddress = Annotated[str, AfterValidator(check_url)]


class ModelChoice(Section):
    """Written as "provider/model", or in full with the models to try when it fails."""

    primary: ModelRef
    fallbacks: tuple[ModelRef, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _accept_a_name(cls, data: Any) -> Any:
        return {"primary": data, "fallbacks": ()} if isinstance(data, str) else data

    @property
    def refs(self) -> tuple[str, ...]:
        return (self.primary, *self.fallbacks)


class Prices(Section):
    """US dollars for a million tokens."""

    input: NonNegativeFloat = 0
    output: NonNegativeFloat = 0
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None

    def of(self, asked: int, answered: int, read: int = 0, written: int = 0) -> float:
        """`asked` includes the tokens read from and written to the provider's cache."""
        return (
            (asked - read - written) * self.input
            + read * (self.input if self.cache_read is None else self.cache_read)
            + written * (self.input if self.cache_write is None else self.cache_write)
            + answered * self.output
        ) / 1e6


class ModelEntry(Section):
    id: str
    name: str = ""
    input: tuple[Literal["text", "image", "audio", "video"], ...] | None = None
    context_window: PositiveInt | None = None
    max_tokens: PositiveInt | None = None
    cost: Prices | None = None
    reasoning: bool = False


class Provider(Section):
    base_url: WebAddress | None = None
    api_key: str | None = None
    api: Api | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    proxy: str | None = None
    timeout_seconds: float = Field(300, gt=0)
    models: tuple[ModelEntry, ...] = ()


class Models(Section):
    providers: dict[Annotated[str, AfterValidator(str.lower)], Provider] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _need_addresses(self) -> "Models":
        for name, provider in self.providers.items():
            if provider.base_url is None and name not in KNOWN_PROVIDERS:
                raise ValueError(
                    f'providers.{name} needs a baseUrl, such as "http://127.0.0.1:8080/v1".'
                )
        return self
