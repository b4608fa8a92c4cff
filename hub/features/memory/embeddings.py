"""The client for an OpenAI-compatible `/embeddings` endpoint."""

import asyncio
import ssl
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

BATCH = 32
"""Far below OpenAI's 2,048, because local servers and Gemini take fewer inputs a request."""
_TIMEOUT = 60


class EmbeddingError(Exception):
    """The message holds no secrets and can be shown to anyone."""


class _Row(BaseModel):
    model_config = ConfigDict(defer_build=True)
    index: int = 0
    embedding: list[FiniteFloat]


class _Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)
    data: list[_Row]


@cache
def _certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


@dataclass(frozen=True)
class EmbeddingEndpoint:
    url: str
    model: str
    headers: dict[str, str] = field(repr=False)
    proxy: str | None = field(repr=False)

    @property
    def space(self) -> str:
        """Vectors can only be compared with others from the same model and server."""
        return f"{self.model} {self.url.rpartition('@')[2]}"

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        trust = await asyncio.to_thread(_certificates)
        import httpx

        try:
            # The first client imports the transports, which blocks.
            client = await asyncio.to_thread(
                httpx.AsyncClient, timeout=_TIMEOUT, proxy=self.proxy, verify=trust
            )
            async with client:
                response = await client.post(
                    f"{self.url.rstrip('/')}/embeddings",
                    json={"model": self.model, "input": list(texts)},
                    headers=self.headers,
                )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise EmbeddingError(f"it cannot be reached: {type(error).__name__}") from error
        if not response.is_success:
            hints = {401: ", a wrong key", 404: ", an unknown model or URL", 429: ", a rate limit"}
            status = response.status_code
            raise EmbeddingError(f"it answered HTTP {status}{hints.get(status, '')}")
        try:
            rows = _Reply.model_validate_json(response.content).data
        except ValidationError as error:
            raise EmbeddingError("its answer holds no embeddings") from error
        sizes = {len(row.embedding) for row in rows}
        if len(rows) != len(texts) or len(sizes) != 1 or 0 in sizes:
            raise EmbeddingError("it did not give one embedding for each text")
        return [row.embedding for row in sorted(rows, key=lambda row: row.index)]
