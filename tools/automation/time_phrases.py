"""Finds the phrases of a sentence that say when."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tools.automation.time_words import PATTERNS, Part, Patterns

Piece = tuple[int, int, Part]
"""A part of a time, with where its words start and end."""
LONGEST_READ = 1000
_GAP = re.compile(r"(?:[\s,，的]|\b(?:at|on|and|the|around|about)\b)*")
# "Pack for Friday" and "about the 9am meeting" say what a reminder is for, not when it is.
_ABOUT = re.compile(r"\b(?:about|of|from|until|since|by|before|after|for)(?: the| my| our)? *$")
_SETS_A_TIME = re.compile(r"\b(?:alarm|timer|reminder|it) for *$")
_NUMBER = r"(?:\d|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|[百千下零])"
# A word about time that was not read, or a number beside a time (which \0 stands for).
_LEFT_OVER = re.compile(
    r"\b(?:except|every|each|other|first|last|next|weekends?|months?|years?|weeks?|sat|sun|mon|tue"
    r"|wed|thu|fri|utc|gmt|[ecmp][sd]?t)\b|\0 \w+ time\b|除了|最后|周末|个月|时间"
    rf"|{_NUMBER}(?:st|nd|rd|th)?(?: at| on|,)? ?\0|\0 ?\d"
)


@dataclass
class _Span:
    start: int
    end: int
    parts: dict[str, Any] = field(default_factory=dict)

    def takes(self, parts: Part) -> bool:
        """Whether `parts` adds to it without contradicting it."""
        clashes = (self.parts.get(name, value) != value for name, value in parts.items())
        return not any(c for c, name in zip(clashes, parts, strict=True) if name != "weekdays")

    def add(self, parts: Part, end: int) -> None:
        days = self.parts.get("weekdays", frozenset()) | parts.get("weekdays", frozenset())
        self.parts |= {**parts, **({"weekdays": days} if days else {})}
        self.end = end


class Phrase(NamedTuple):
    start: int
    text: str
    is_exact: bool
    """It gives more than a day."""
    repeats: bool


def times_in(text: str) -> list[Phrase]:
    """The phrases of a request that may say when. None, if more may belong to them."""
    text = text[:LONGEST_READ]
    low = text.lower() if len(text.lower()) == len(text) else text
    every = list(_spans(low, pieces_of(low, PATTERNS)))
    if any(map(_LEFT_OVER.search, _between(every, low, "\0"))):
        return []
    spans = [
        span
        for span in every
        if not (_ABOUT.search(low[: span.start]) or low.startswith(("'s", "’s"), span.end))
        or _SETS_A_TIME.search(low[: span.start])
    ]
    whole = _merged(spans)
    groups = [(whole, spans)] if whole else [(span, [span]) for span in spans]
    return [
        Phrase(
            start=pieces[0].start,
            text=" ".join(text[piece.start : piece.end].rstrip(". ") for piece in pieces),
            is_exact=bool(time.parts.keys() & {"hour", "sun", "delay", "interval", "repeats"}),
            repeats=bool(time.parts.keys() & {"interval", "repeats"}),
        )
        for time, pieces in groups
        if _is_a_time(time.parts)
    ]


def _between(spans: list[_Span], text: str, mark: str = "") -> list[str]:
    """The text around the spans, with `mark` wherever it touches one."""
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    last = len(spans)
    return [
        mark * (number > 0)
        + text[edges[2 * number] : edges[2 * number + 1]]
        + mark * (number < last)
        for number in range(last + 1)
    ]


def leaves_nothing(text: str, pieces: list[Piece]) -> bool:
    """Whether the pieces are all that the text says."""
    spans = [_Span(start, end) for start, end, _ in pieces]
    return bool(spans) and all(map(_GAP.fullmatch, _between(spans, text)))


def joined(parts: Iterable[Part]) -> dict[str, Any] | None:
    """None if they contradict each other."""
    whole = _Span(0, 0)
    for part in parts:
        if not whole.takes(part):
            return None
        whole.add(part, 0)
    return whole.parts


def _spans(text: str, pieces: list[Piece]) -> Iterator[_Span]:
    span = None
    for start, end, parts in pieces:
        if span and _GAP.fullmatch(text, span.end, start) and span.takes(parts):
            span.add(parts, end)
            continue
        if span:
            yield span
        span = _Span(start, end, dict(parts))
    if span:
        yield span


def pieces_of(text: str, patterns: Patterns) -> list[Piece]:
    """Where two patterns overlap, the one listed first wins."""
    found: list[Piece] = []
    for pattern, read in patterns:
        for match in re.finditer(pattern, text, re.ASCII):
            if not any(match.start() < end and start < match.end() for start, end, _ in found):
                found.append((match.start(), match.end(), read(match)))
    return sorted(found, key=lambda piece: piece[0])


def _merged(spans: list[_Span]) -> _Span | None:
    if not (parts := joined(span.parts for span in spans)):
        return None
    calendar = parts.keys() & {"hour", "sun", "days", "date", "weekdays", "repeats"}
    return None if "delay" in parts and calendar else _Span(0, spans[-1].end, parts)


def _is_a_time(parts: Part) -> bool:
    """ "Today" or "the morning" alone is too little to set anything by."""
    is_ahead = parts.get("days") or (parts.get("days") == 0 and "period" in parts)
    return bool(is_ahead or parts.keys() - {"days", "period"})
