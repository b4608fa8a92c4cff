"""Downloads a message's files, and has its voice notes written out."""

import asyncio
import importlib
import logging
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from hub.core.config.settings import Settings
from hub.core.escaping import code_span, visible
from hub.core.store.database import StorageError
from hub.core.store.media import MediaStore
from hub.features.channels.bridge import MB, Attachment, ChannelError, Incoming, TryLater
from hub.features.channels.channel import Channel, backoff
from hub.features.channels.config import ChannelKeys
from tools.caller import Principal
from tools.contract import File
from tools.translation import Strings

STRINGS = Strings(__file__)
log = logging.getLogger(__name__)

MAX_FILES = 10
TRIES = 4


@dataclass
class Downloaded:
    files: list[File] = field(default_factory=list)
    heard: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Worded for the sender."""


class Downloader:
    def __init__(self, settings: Settings, media: MediaStore) -> None:
        self._settings = settings
        self._media = media

    async def fetch(self, channel: Channel, message: Incoming, sender: Principal) -> Downloaded:
        fetched, say = Downloaded(), sender.say
        if message.unreadable:
            fetched.problems.append(say(STRINGS["attachment.no_key"]))
        if len(message.attachments) > MAX_FILES:
            fetched.problems.append(say(STRINGS["attachment.too_many"], count=MAX_FILES))
        for attachment in message.attachments[:MAX_FILES]:
            name = visible(PurePosixPath(attachment.name.replace("\\", "/")).name[-120:]) or "file"
            if (
                attachment.voice
                and ChannelKeys.of(self._settings.current).channels.transcription is None
            ):
                fetched.problems.append(say(STRINGS["attachment.no_transcription"]))
                continue
            lead = say(STRINGS["attachment.unreadable"], name=code_span(name))
            try:
                taken = await self._take(channel, attachment, name)
            except StorageError:
                raise
            except ChannelError as error:
                fetched.problems.append(lead + code_span(str(error)))
            except Exception:
                log.exception("%s: %s could not be read", channel.name, name)
                fetched.problems.append(lead + say(STRINGS["attachment.see_log"]))
            else:
                if isinstance(taken, File):
                    fetched.files.append(taken)
                else:
                    fetched.heard.append(taken)
        return fetched

    async def _take(self, channel: Channel, attachment: Attachment, name: str) -> File | str:
        for failures in range(TRIES - 1):
            try:
                return await self._take_once(channel, attachment, name)
            except TryLater as error:
                await asyncio.sleep(backoff(failures, error))
        return await self._take_once(channel, attachment, name)

    async def _take_once(self, channel: Channel, attachment: Attachment, name: str) -> File | str:
        limit = (await channel.ready()).max_download
        too_large = ChannelError(f"it is over the limit of {limit // MB} MB")
        if attachment.size > limit:
            raise too_large
        data = await channel.use(lambda bridge: bridge.download(attachment), 300)
        if len(data) > limit:
            raise too_large
        if attachment.voice and (
            settings := ChannelKeys.of(self._settings.current).channels.transcription
        ):
            module = await asyncio.to_thread(
                importlib.import_module, "hub.features.channels.transcription"
            )
            return str(await module.transcribe(settings, name, attachment.mime, data))
        return await self._media.save(data, attachment.mime, name)
