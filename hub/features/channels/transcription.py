"""Voice notes to text, by an OpenAI-compatible endpoint."""

import asyncio

import httpx

from hub.features.channels.bridge import ChannelError, TryLater
from hub.features.channels.config import Transcription


async def transcribe(settings: Transcription, name: str, mime: str, audio: bytes) -> str:
    if not (settings.api_key.isascii() and settings.api_key.isprintable()):
        raise ChannelError("channels.transcription.apiKey has a stray character; copy it again")
    form = {"model": settings.model, "language": settings.language}
    client = await asyncio.to_thread(httpx.AsyncClient, timeout=120)  # It loads certificates.
    try:
        async with client:
            response = await client.post(
                f"{settings.base_url.rstrip('/')}/audio/transcriptions",
                headers={"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {},
                data={key: value for key, value in form.items() if value},
                files={"file": (name, audio, mime)},
            )
    except httpx.HTTPError as error:
        raise TryLater(f"channels.transcription did not answer ({type(error).__name__})") from error
    if not response.is_success:
        passing = response.status_code == 429 or response.is_server_error
        raise (TryLater if passing else ChannelError)(
            f"channels.transcription answered {response.status_code}; check its apiKey and model"
        )
    try:
        return str(response.json()["text"]).strip()
    except (ValueError, KeyError, TypeError) as error:
        raise ChannelError("channels.transcription sent no text; check its baseUrl") from error
