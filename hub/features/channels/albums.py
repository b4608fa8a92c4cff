"""An album arrives as one message a picture, and only the one with the caption names the bot."""

from collections import deque

from hub.features.channels.bridge import Incoming

REMEMBERED = 100


class Albums:
    def __init__(self) -> None:
        self._recent: deque[Incoming] = deque(maxlen=REMEMBERED)

    def complete(self, message: Incoming) -> list[Incoming]:
        """What to pass on for this message, which may include its album's earlier pictures."""
        if not (message.album and message.group):
            return [message]
        album = message.chat, message.album
        earlier = [one for one in self._recent if (one.chat, one.album) == album]
        self._recent.append(message)
        if any(one.addressed for one in earlier):
            return [_addressed(message)]
        return [*map(_addressed, earlier), message] if message.addressed else [message]


def _addressed(message: Incoming) -> Incoming:
    return message.model_copy(update={"addressed": True})
