"""Services that tools of several groups need. The hub supplies them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tools.caller import Address, Call
from tools.contract import Ask, File


class Media(Protocol):
    """Files that the hub keeps for a limited time: photos, downloads, long output."""

    async def save(self, data: bytes, mime: str, name: str = "") -> File: ...

    def reserve(self, mime: str, name: str = "") -> File:
        """A fresh path for the caller to write to."""


@dataclass(frozen=True)
class JudgedPath:
    path: Path
    """Absolute, with symlinks resolved."""
    ask: Ask | None


class FileRules(Protocol):
    """The one judge of paths on the hub, whichever tool is given them."""

    def judge(self, path: str, call: Call, *, write: bool) -> JudgedPath:
        """Raises Refused where the caller may not touch the path at all."""


class Notices(Protocol):
    def tell(self, address: Address, text: str) -> int:
        """Queues a message for a chat."""
