"""Times as people say them, in English and Chinese."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from tools.automation.time_words import PATTERNS, Part

_LONGEST_READ = 1000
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


class Phrase(NamedTuple):
    start: int
    text: str
    is_exact: bool
    """It gives more than a day."""
    repeats: bool


def times_in(text: str) -> list[Phrase]:
    """The phrases of a request that may say when. None, if more may belong to them."""
    text = text[:_LONGEST_READ]
    low = text.lower() if len(text.lower()) == len(text) else text
    every = list(_spans(low))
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
            is_exact=bool(time.parts.keys() & {"hour", "delay", "interval", "repeats"}),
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
    if re.search(r"\d ?M\b", text):
        raise ValueError(f"when {text[:60]!r} could be minutes or months; write the unit out")
    if whole is None or not all(map(_GAP.fullmatch, _between(spans, low))):
        raise ValueError(f"when {text[:60]!r} is not one clear time; write {_EXAMPLES}")
    parts = whole.parts
    fields = (instead_of or "").split()
    if len(fields) == 5 and not parts.keys() & {"delay", "interval", "days", "date", "repeats"}:
        return {"cron": _moved(fields, parts)}
    if len(parts.get("weekdays", ())) > 1 and "repeats" not in parts:
        if len(parts["weekdays"]) < 5:
            raise ValueError('several days are not one time; write "every" before them to repeat')
        parts = {**parts, "repeats": "week"}
    return _repeating(parts, now) if parts.keys() & {"interval", "repeats"} else _once(parts, now)


def _moved(fields: list[str], parts: Part) -> str:
    """What is not said stays as it was, and a bare hour keeps its half of the day."""
    if _is_bare(parts) and fields[1].isdigit():
        parts = {**parts, "half": "pm" if int(fields[1]) >= 12 else "am"}
    clock = _clock(parts)[::-1] if parts.keys() & {"hour", "period"} else fields[:2]
    days = ["*", "*", _weekday_field(parts)] if "weekdays" in parts else fields[2:]
    return " ".join(map(str, [*clock, *days]))


def _is_bare(parts: Part) -> bool:
    return 0 < parts.get("hour", 0) < 12 and not parts.keys() & {"half", "period", "exact"}


def _is_after_midnight(parts: Part) -> bool:
    """ "Friday night at 1" is on Saturday."""
    is_late = parts.get("period") == "night" or parts.get("hour") == 24
    return is_late and _clock(parts)[0] < 5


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
        half = "pm" if 5 <= hour < 12 else "am"
    elif period == "noon" and not half:
        half = "pm" if hour < 6 or hour == 12 else "am"
    elif _is_bare(parts) and hour == 5:
        raise ValueError("that time could be 5 in the morning or the afternoon; say which")
    elif _is_bare(parts) and hour < 5:
        half = "pm"  # Hardly anyone who says "at 3" means the night.
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "pm")
    total = (hour * 60 + minute) % (24 * 60)
    return total // 60, total % 60


def _weekday_field(parts: Part) -> str:
    days = sorted(day + 1 for day in parts.get("weekdays", ()))
    return "1-5" if days == [1, 2, 3, 4, 5] else ",".join(str(day % 7) for day in days) or "*"


def _repeating(parts: Part, now: datetime) -> dict[str, str]:
    if "interval" in parts:
        interval = parts["interval"]
        start = {name: parts[name] for name in parts.keys() - {"interval", "repeats"}}
        if start and interval % 86400:
            raise ValueError(
                "an interval within a day cannot be limited to days or hours; use cron"
            )
        return {"every": f"{interval:.0f}s", **(_once(start, now, soonest=False) if start else {})}
    if "weekdays" in parts and (parts["repeats"] in ("month", "year") or _is_after_midnight(parts)):
        raise ValueError("that repeating time is unclear; give it as cron")
    hour, minute = _clock(parts)
    month, day = parts.get("date", (None, None))[-2:]
    if parts["repeats"] == "week" and "weekdays" not in parts:
        parts = {**parts, "weekdays": {now.weekday()}}
    if parts["repeats"] in ("month", "year"):
        day = day or now.day
        month = (month or now.month) if parts["repeats"] == "year" else None
    return {"cron": f"{minute} {hour} {day or '*'} {month or '*'} {_weekday_field(parts)}"}


def _once(parts: Part, now: datetime, *, soonest: bool = True) -> dict[str, str]:
    if "delay" in parts:
        return {"at": f"{parts['delay']:.0f}s"}
    has_a_day = bool(parts.keys() & {"days", "date", "weekdays"})
    if soonest and _is_bare(parts) and (parts.get("days") == 0 or not has_a_day):
        # Whichever of the two comes first, unless that is in the small hours.
        both = (time(*_clock({**parts, "half": half})) for half in ("am", "pm"))
        clocks = sorted(clock for clock in both if clock.hour >= 5)
    else:
        clocks = [time(*_clock(parts))]
    is_this_night = parts.get("days") == 0 and now.hour < 5
    late = timedelta(days=has_a_day and not is_this_night and _is_after_midnight(parts))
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
