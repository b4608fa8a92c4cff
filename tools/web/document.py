"""The text of something downloaded."""

from dataclasses import dataclass
from typing import Literal

Mode = Literal["markdown", "text", "full"]


@dataclass(frozen=True)
class Document:
    url: str
    text: str
    title: str = ""
    note: str = ""
    """What the reader should know about how complete the text is."""
