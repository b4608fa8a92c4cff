"""Cuts a Markdown file into the pieces that a search returns: list items and paragraphs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

MAX_CHARACTERS = 700
_OVERLAP = 60
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_FENCE = re.compile(r"\s*(```|~~~)")
BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")


@dataclass(frozen=True)
class Passage:
    first: int
    last: int
    text: str
    headings: str
    """The headings above it, which often hold the words that people search for."""


def passages(lines: Sequence[str]) -> Iterator[Passage]:
    for passage in _blocks(lines):
        # Only a single line can be too long here. Its pieces overlap so that no word is lost.
        for start in range(0, max(len(passage.text) - _OVERLAP, 1), MAX_CHARACTERS - _OVERLAP):
            piece = passage.text[start : start + MAX_CHARACTERS]
            yield Passage(passage.first, passage.last, piece, passage.headings)


def _blocks(lines: Sequence[str]) -> Iterator[Passage]:
    headings: dict[int, str] = {}
    block: list[str] = []
    size = 0
    fenced = False
    bare_heading: Passage | None = None
    for number, line in enumerate([*lines, ""], start=1):
        fenced ^= bool(_FENCE.match(line))
        heading = None if fenced else _HEADING.match(line)
        starts_anew = heading or not line.strip() or BULLET.match(line) or line.startswith("|")
        if block and (starts_anew or size + len(line) > MAX_CHARACTERS):
            above = " > ".join(headings.values())
            yield Passage(number - len(block), number - 1, "\n".join(block), above)
            block, size = [], 0
        if heading:
            level = len(heading[1])
            if bare_heading and level <= max(headings):
                yield bare_heading
            headings = {above: title for above, title in headings.items() if above < level}
            bare_heading = Passage(number, number, line, " > ".join(headings.values()))
            headings[level] = heading[2].strip()[:100]
        elif line.strip():
            block.append(line)
            size += len(line) + 1
            bare_heading = None
    if bare_heading:
        yield bare_heading
