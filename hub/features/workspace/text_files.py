"""Reads the text files that people keep in a workspace."""

import json
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 5_000_000


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Text:
    content: str
    """With "\\n" line ends, whatever the file has."""
    encoding: str = "utf-8"
    newline: str = "\n"
    damaged: bool = False
    """Some bytes were not Unicode, so writing `content` back would lose them."""

    @property
    def lines(self) -> list[str]:
        # Not splitlines(): it also breaks at form feeds, which editors do not count as lines.
        return self.content.removesuffix("\n").split("\n") if self.content else []


def read_text(path: Path) -> Text:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from error
    if len(data) > MAX_BYTES:
        raise Unreadable(f"is larger than {MAX_BYTES // 1_000_000} MB; split it")
    encoding = json.detect_encoding(data)
    content = data.decode(encoding, errors="replace")
    return Text(
        content.replace("\r\n", "\n").replace("\r", "\n"),
        encoding,
        "\r\n" if "\r\n" in content else "\n",
        damaged="\ufffd" in content and content != data.decode(encoding, errors="ignore"),
    )


NOT_UNICODE = "has characters that cannot be read; save it as UTF-8"
