"""Times as people say them, in English and Chinese."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from tools.automation.time_words import PATTERNS, Part

_LONGEST_READ = 1000
_GAP = re.compile(r"(?:[\s,，的]|\b(?:at|on|and|the|around|about)\b)*")
# "Pack for Friday" and "about the 9am meeting" say what a reminder is for, not when it is.
_ABOUT = re.compile(r"\b(?:about|of|from|until|since|by|before|after|for)(?: the| my| our)? *$")
_SETS_A_TIME = re.compile(r"\b(?:alarm|timer|reminder|it) for *$")
_EXAMPLES = '"in 20 minutes", "tomorrow at 7:30am" or "every weekday at 8"'
_USUAL_HOUR = {None: 9, "morning": 8, "noon": 12, "afternoon": 15, "evening": 19, "night": 21}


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


def times_in(text: str) -> list[tuple[int, str]]:
    """The phrases of a request that may say when, each with where it starts."""
    text = text[:_LONGEST_READ]
    low = text.lower() if len(text.lower()) == len(text) else text
    spans = [
        span
        for span in _spans(low)
        if not (_ABOUT.search(low[: span.start]) or low.startswith(("'s", "’s"), span.end))
        or _SETS_A_TIME.search(low[: span.start])
    ]
    whole = _merged(spans)
    if whole and _is_a_time(whole.parts):
        return [
            (spans[0].start, " ".join(text[span.start : span.end].rstrip(". ") for span in spans))
        ]
    return [(s.start, text[s.start : s.end].rstrip(". ")) for s in spans if _is_a_time(s.parts)]


def understand(text: str, now: datetime, *, instead_of: str | None = None) -> dict[str, str]:
    """`at`, `every` or `cron` for a time in words. Raises ValueError rather than guess.

    A job that is moved from the cron line `instead_of` goes on repeating.
    """
    if len(text) > _LONGEST_READ:
        raise ValueError(f"when is over {_LONGEST_READ} characters; write {_EXAMPLES}")
    low = " ".join(text.lower().split()).rstrip(".。")
    if re.fullmatch(r"\d{4}-\d\d-\d\dt[\d:.+z-]+", low):
        return {"at": low.upper()}
    if re.fullmatch(r"[\d*/,-]+(?: [\w*/,-]+){4}", low) and "*" in low:
        return {"cron": low}
    spans = list(_spans(low)) or list(_spans(low := f"in {low}"))
    whole = _merged(spans)
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(low)]
    rest = (low[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if whole is None or not all(map(_GAP.fullmatch, rest)):
        raise ValueError(f"when {text[:60]!r} is not one clear time; write {_EXAMPLES}")
    parts = whole.parts
    fields = (instead_of or "").split()
    if len(fields) == 5 and not parts.keys() & {"delay", "interval", "days", "date", "repeats"}:
        hour, minute = _clock(parts)
        days = _weekday_field(parts) if "weekdays" in parts else None
        return {"cron": f"{minute} {hour} " + (f"* * {days}" if days else " ".join(fields[2:]))}
    return _repeating(parts, now) if parts.keys() & {"interval", "repeats"} else _once(parts, now)


def _spans(text: str) -> Iterator[_Span]:
    span = None
    for start, end, parts in _pieces(text):
        if span and _GAP.fullmatch(text, span.end, start) and span.takes(parts):
            span.add(parts, end)
            continue
        if span:
            yield span
        span = _Span(start, end, dict(parts))
    if span:
        yield span


def _pieces(text: str) -> list[tuple[int, int, Part]]:
    """Where two patterns overlap, the one listed first wins."""
    found: list[tuple[int, int, Part]] = []
    read: Callable[[re.Match[str]], Part]
    for pattern, read in PATTERNS:
        for match in re.finditer(pattern, text, re.ASCII):
            if not any(match.start() < end and start < match.end() for start, end, _ in found):
                found.append((match.start(), match.end(), read(match)))
    return sorted(found, key=lambda piece: piece[0])


def _merged(spans: list[_Span]) -> _Span | None:
    whole = _Span(0, 0)
    for span in spans:
        if not whole.takes(span.parts):
            return None
        whole.add(span.parts, span.end)
    calendar = whole.parts.keys() & {"hour", "days", "date", "weekdays", "repeats"}
    return None if not spans or ("delay" in whole.parts and calendar) else whole


def _is_a_time(parts: Part) -> bool:
    """ "Today" or "the morning" alone is too little to set anything by."""
    is_ahead = parts.get("days") or (parts.get("days") == 0 and "period" in parts)
    return bool(is_ahead or parts.keys() - {"days", "period"})


def _clock(parts: Part) -> tuple[int, int]:
    period, hour, minute = parts.get("period"), parts.get("hour"), parts.get("minute", 0)
    if hour is None:
        return _USUAL_HOUR[period], 0
    if hour > 24 or minute > 59 or (parts.get("half") and hour > 12):
        raise ValueError(f"{hour}:{minute:02} is no time of day")
    half = parts.get("half") or {"morning": "am", "afternoon": "pm", "evening": "pm"}.get(
        period or ""
    )
    if period == "night" and not half:
        half = "pm" if 5 < hour < 12 else "am"
    elif period == "noon" and not half:
        half = "pm" if hour < 6 or hour == 12 else "am"
    elif not half and not parts.get("exact") and 0 < hour < 6:
        half = "pm"  # Hardly anyone who says "at 3" means the night.
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "pm")
    total = (hour * 60 + minute) % (24 * 60)
    return total // 60, total % 60


def _weekday_field(parts: Part) -> str:
    days = sorted(day + 1 for day in parts.get("weekdays", ()))
    return "1-5" if days == [1, 2, 3, 4, 5] else ",".join(str(day % 7) for day in days) or "*"


def _repeating(parts: Part, now: datetime) -> dict[str, str]:
    if interval := parts.get("interval"):
        start = {name: parts[name] for name in parts.keys() - {"interval", "repeats"}}
        if start and interval % 86400:
            raise ValueError(
                "an interval within a day cannot be limited to days or hours; use cron"
            )
        return {"every": f"{interval:.0f}s", **(_once(start, now) if start else {})}
    hour, minute = _clock(parts)
    month, day = parts.get("date", (None, None))[-2:]
    if parts["repeats"] == "week" and "weekdays" not in parts:
        parts = {**parts, "weekdays": {now.weekday()}}
    if parts["repeats"] in ("month", "year"):
        day = day or now.day
        month = (month or now.month) if parts["repeats"] == "year" else None
    return {"cron": f"{minute} {hour} {day or '*'} {month or '*'} {_weekday_field(parts)}"}


def _once(parts: Part, now: datetime) -> dict[str, str]:
    if "delay" in parts:
        return {"at": f"{parts['delay']:.0f}s"}
    hour, minute = _clock(parts)
    clocks = [time(hour, minute)]
    is_bare = not parts.keys() & {"half", "period", "exact"} and 0 < parts.get("hour", 0) < 12
    if is_bare and not (parts.get("days") or parts.keys() & {"date", "weekdays"}):
        clocks = [time(hour % 12, minute), time(hour % 12 + 12, minute)]
    # "Tonight at 1" is after midnight.
    late = timedelta(days=parts.get("period") == "night" and hour < 6 and "days" in parts)
    for day in _days(parts, now.date()):
        for clock in clocks:
            if (due := datetime.combine(day + late, clock, now.tzinfo)) > now:
                return {"at": f"{due:%Y-%m-%dT%H:%M}"}
    raise ValueError(f"that time has passed or never comes; it is now {now:%A %Y-%m-%d %H:%M}")


def _days(parts: Part, today: date) -> Iterator[date]:
    """The days that fit, the earliest first."""
    year, month, day = parts.get("date", (None, None, None))
    first = 7 - today.weekday() if parts.get("next_week") else int(bool(parts.get("not_today")))
    offsets = [parts["days"]] if "days" in parts else range(first, 3660 if day else 14)
    for candidate in (today + timedelta(days=offset) for offset in offsets):
        wanted = (year or candidate.year, month or candidate.month, day or candidate.day)
        is_weekday = candidate.weekday() in parts.get("weekdays", range(7))
        if is_weekday and wanted == (candidate.year, candidate.month, candidate.day):
            yield candidate
