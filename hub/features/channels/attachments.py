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
from tools.caller import Principal
from tools.contract import File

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
            fetched.problems.append(
                say(
                    "I was not given the key to that encrypted message. Please send it again.",
                    "我没有这条加密消息的密钥，请再发一次。",
                )
            )
        if len(message.attachments) > MAX_FILES:
            fetched.problems.append(
                say(f"I took only the first {MAX_FILES} files.", f"只接收了前 {MAX_FILES} 个文件。")
            )
        for attachment in message.attachments[:MAX_FILES]:
            name = visible(PurePosixPath(attachment.name.replace("\\", "/")).name[-120:]) or "file"
            if attachment.voice and self._settings.current.channels.transcription is None:
                fetched.problems.append(
                    say(
                        "I cannot listen to voice notes until the owner sets "
                        "`channels.transcription`. Please type it instead.",
                        "主人设置 `channels.transcription` 之后我才能听语音。请改发文字。",
                    )
                )
                continue
            lead = say(f"I could not read {code_span(name)}: ", f"无法读取 {code_span(name)}：")
            try:
                taken = await self._take(channel, attachment, name)
            except StorageError:
                raise
            except ChannelError as error:
                fetched.problems.append(lead + code_span(str(error)))
            except Exception:
                log.exception("%s: %s could not be read", channel.name, name)
                fetched.problems.append(lead + say("the hub's log says why.", "详情见中枢日志。"))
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
        if attachment.voice and (settings := self._settings.current.channels.transcription):
            module = await asyncio.to_thread(
                importlib.import_module, "hub.features.channels.transcription"
            )
            return str(await module.transcribe(settings, name, attachment.mime, data))
        return await self._media.save(data, attachment.mime, name)
