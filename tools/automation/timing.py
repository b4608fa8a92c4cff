"""From the times that a call gives, exact or in words, to a job's schedule and a rule's end."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from tools.automation import cron_lines, schedule, zones
from tools.automation.problems import Problem
from tools.automation.schedule import CLOCK, DAY, Schedule, seconds
from tools.automation.spoken_time import first_run, last_moment, understand
from tools.automation.sun import Place
from tools.translation import Strings

STRINGS = Strings(__file__)
NO_END = ("", "never", "none", "forever")
_END = re.compile(r"(?i)(.+?),? (?:until|till|for) (.+)|(.+?)[，, ]*(?:直到|持续)(.+)")
_ZONE = re.compile(
    r"(?i)(?P<time>.+?) \(?(?P<zone>(?:utc|gmt)(?: ?[+-][\d:]{1,5})?|[a-z]{1,3}t|[a-z]+/[\w/]+"
    r"|(?:(?:new|los|hong|sao) )?[a-z]+ time)\)?"
)
_CHINESE_ZONE = re.compile(r"(?P<zone>[一-鿿]{2,3}时间)(?P<time>.+)")


@dataclass(frozen=True)
class Timing:
    """None is not given, and so stays as it was."""

    when: str | None = None
    at: str | None = None
    every: str | None = None
    cron: str | None = None
    tz: str | None = None
    until: str | None = None

    @property
    def is_new(self) -> bool:
        return bool(self.when or self.at or self.every or self.cron)

    def schedule(self, old: Schedule | None, home: ZoneInfo, place: Place | None) -> Schedule:
        """Raises ValueError for times that are unclear or would never come."""
        if self.when and (self.at or self.every or self.cron):
            raise ValueError("give when, or else at, every or cron, not both")
        timing, now = self.apart(home), time.time()
        names = [zone.key for zone in zones.readings(timing.tz, home)] if timing.tz else [None]
        first, *others = (timing._read(old, name, home, place, now) for name in names)
        for other in others:
            keeps_to_a_clock = first.cron or first.clock or first.sun
            if keeps_to_a_clock or (first.at, first.until) != (other.at, other.until):
                one, two = (zones.label(each.zone(home)) for each in (first, other))
                raise Problem(STRINGS["problem.two_zones"], name=timing.tz, one=one, other=two)
        return first

    def apart(self, home: ZoneInfo) -> "Timing":
        """The same, with an end or a zone that the words name moved to its own field."""
        name = next((name for name in ("when", "at", "every") if getattr(self, name)), None)
        text = " ".join(getattr(self, name).split()) if name else ""
        if not name or len(text) > 200:
            return self
        found: dict[str, str] = {}
        if (end := _END.fullmatch(text)) and self.until is None and " from " not in text:
            text, found["until"] = end[1] or end[3], end[2] or end[4]
        if (named := _ZONE.fullmatch(text) or _CHINESE_ZONE.fullmatch(text)) and not self.tz:
            with suppress(ValueError):
                zones.readings(named["zone"], home)
                text, found["tz"] = named["time"], named["zone"]
        return replace(self, **found, **{name: text})

    def _read(
        self, old: Schedule | None, tz: str | None, home: ZoneInfo, place: Place | None, now: float
    ) -> Schedule:
        tz = tz or (old.tz if old else None)
        local = datetime.fromtimestamp(now, ZoneInfo(tz) if tz else home)
        place = place or (old.sun.place if old and old.sun else None)
        if old and not self.is_new:
            new = old.model_copy(update={"tz": tz})
        else:
            exact = self._exact(old, local)
            if old and old.every and not exact.keys() & {"cron", "sun"}:
                exact = _keeping_the_interval(old, exact, home, now)
            new = Schedule.read(**exact, tz=tz, home=home, place=place, now=now)
        until = old.until if old and not new.once else None
        if self.until is not None:
            until = end_of(self.until, local, place)
        if until and new.once:
            raise Problem(STRINGS["problem.until_once"])
        new = new.model_copy(update={"until": until})
        if until and (self.is_new or self.until) and new.after(now, home) is None:
            raise Problem(STRINGS["problem.until_first"])
        return new

    def _exact(self, old: Schedule | None, now: datetime) -> dict[str, str]:
        at, every, cron = self.at, self.every, self.cron
        if self.when:
            return _in_words(self.when, old, now)
        if cron and not (at or every or cron_lines.is_line(cron)):
            with suppress(ValueError):  # What is not words either is explained as a cron line.
                if "at" not in (exact := understand(cron, now)) or "every" in exact:
                    return exact
        if every and not cron and not schedule.is_length(every):
            return _repeated(every, at, now)
        if at and not cron and not schedule.is_moment(at):
            if not every:
                return _in_words(at, old, now) | ({"every": ""} if every == "" else {})
            if "sun" in (start := first_run(at, now)):
                return understand(f"every {every} {at}", now)
            at = start["at"]
        given = {"at": at, "every": every, "cron": cron}
        return {name: value for name, value in given.items() if value is not None}


def end_of(text: str, now: datetime, place: Place | None) -> float | None:
    """Raises ValueError for an end that is unclear or past."""
    if text.strip().lower() in NO_END:
        return None
    assert isinstance(now.tzinfo, ZoneInfo)
    is_exact = schedule.is_moment(text) and not re.fullmatch(r"\s*\d{4}-\d\d-\d\d\s*", text)
    exact = {"at": text} if is_exact else last_moment(text, now)
    return Schedule.read(**exact, home=now.tzinfo, place=place, now=now.timestamp()).at


def _in_words(text: str, old: Schedule | None, now: datetime) -> dict[str, str]:
    if not (old and old.sun):
        return understand(text, now, instead_of=old.cron if old else None)
    # The marks stand for the sun's time. They come back if the words give only days.
    exact = understand(text, now, instead_of=f"? ? {old.sun.days}")
    if exact.get("cron", "").startswith("? ? "):
        return {"sun": old.sun.event, "offset": f"{old.sun.offset:.0f}", "days": exact["cron"][4:]}
    return exact


def _repeated(every: str, at: str | None, now: datetime) -> dict[str, str]:
    """For an `every` such as "day", "weekday at 8" or "hourly"."""
    start = f" {at}" if at else ""
    if CLOCK.fullmatch(start.strip()):  # In `at`, 3:00 is on the 24-hour clock.
        start = f" {start.strip().zfill(5)}"
    problems = []
    for words in (f"every {every}", f"每{every}", every):
        try:
            exact = understand(words + start, now)
        except Problem as problem:
            problems.append(problem)
            continue
        if exact.keys() & {"every", "cron", "days"}:
            return exact
    telling = (problem for problem in problems if problem.text.key != "problem.unclear")
    raise next(telling, Problem(STRINGS["problem.length"], text=every[:40]))


def _keeping_the_interval(
    old: Schedule, exact: dict[str, str], home: ZoneInfo, now: float
) -> dict[str, str]:
    """What is not given stays as it was."""
    at, every = exact.get("at"), exact.get("every", f"{old.every:f}s")
    if every and old.every and old.clock and seconds(every) % DAY == 0:
        due = old.model_copy(update={"until": None}).after(now, home) or 0
        day = datetime.fromtimestamp(due, old.zone(home)).date()
        if not at:
            at = f"{day}T{old.clock.time()}"
        elif CLOCK.fullmatch(at) and old.every > DAY:  # A weekly job keeps its weekday.
            at = f"{day}T{at if at[2] == ':' else '0' + at}"
    return {"at": at or "", "every": every}
