"""Config keys of memory."""

from pydantic import Field

from hub.core.config.field_types import Lower
from hub.core.config.models import WebAddress
from hub.core.config_section import AgentKeys, Section


class RemoteEmbeddings(Section):
    base_url: WebAddress | None = None
    api_key: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)


class MemorySearch(Section):
    """Search by meaning. It stays off, and no note leaves the hub for it, until `model` is set."""

    enabled: bool = True
    provider: Lower | None = None
    model: str | None = None
    remote: RemoteEmbeddings = Field(default_factory=RemoteEmbeddings)
    min_score: float = Field(0.3, ge=0, le=1)


class MemoryKeys(AgentKeys):
    memory_search: MemorySearch = Field(default_factory=MemorySearch)
