"""When a job runs: once, at an interval, by a cron expression, or by the sun."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim
from pydantic import BeforeValidator

from tools.automation import cron_lines
from tools.automation.problems import Problem
from tools.automation.sun import LONGEST_OFFSET, Place, SunTime
from tools.automation.zones import zone_named
from tools.caller import Record
from tools.translation import Strings

STRINGS = Strings(__file__)
DAY = 86400
LONGEST = 3660 * DAY
MAX_CRON = 1000
_UNITS = {
    name: seconds
    for seconds, names in {
        0.001: "ms",
        1: "s sec secs second seconds 秒",
        60: "m min mins minute minutes 分 分钟",
        3600: "h hr hrs hour hours 小时",
        DAY: "d day days 天",
        7 * DAY: "w week weeks 周",
    }.items()
    for name in names.split()
}
_AMOUNT = re.compile(r"(\d{1,12}(?:\.\d{1,6})?)\s*([^\W\d]+)\s*")
CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?")
_CAPITAL_M = re.compile(r"(?<![\dhH.])(?<![hH] )(\d{1,12}) ?M\b(?! ?\d{1,12} ?[sS])")


def seconds(value: object) -> float:
    """Reads a number of seconds, or a length of time such as "90s" or "1h 30m"."""
    text = str(value).strip().lower()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        total = float(text)
    else:
        parts = _AMOUNT.findall(text[:100])
        if not parts or _AMOUNT.sub("", text) or any(unit not in _UNITS for _, unit in parts):
            raise Problem(STRINGS["problem.length"], text=text[:40])
        total = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
    if total > LONGEST:
        raise Problem(STRINGS["problem.too_long"], text=text[:40])
    return total


Seconds = Annotated[float, BeforeValidator(seconds)]


def refuse_capital_m(text: str) -> None:
    """Many programs write a month as 1M. Beside hours or seconds it is plainly a minute."""
    if (found := _CAPITAL_M.search(text[:1000])) and not text.startswith("PT"):
        raise Problem(STRINGS["problem.capital_m"], text=found[0], count=found[1])


def is_length(text: str) -> bool:
    """Whether it is written as `seconds` takes it, and not in other words."""
    text = text.strip().lower()
    units = [unit for _, unit in _AMOUNT.findall(text[:100])]
    is_number = re.fullmatch(r"[\d.]+", text)
    return bool(is_number or (units and set(units) <= set(_UNITS) and not _AMOUNT.sub("", text)))


def is_moment(text: str) -> bool:
    """Whether it is written as `at` takes it, and not in other words."""
    text = text.strip()
    if re.match(r"\d{4}-", text):
        with suppress(ValueError):
            return bool(datetime.fromisoformat(text))
    return bool(CLOCK.fullmatch(text)) or is_length(text.removeprefix("in ").removeprefix("+"))


class Schedule(Record):
    at: float | None = None
    """The one run, or with `every` the first."""
    every: float | None = None
    clock: datetime | None = None
    """With `every` in whole days, the first run as a clock shows it, in whichever zone applies."""
    any_start: bool | None = None
    """With `every`, that nobody chose `at`. It came from a clock, which may have been ahead."""
    cron: str | None = None
    sun: SunTime | None = None
    until: float | None = None
    """No run comes after this."""
    tz: str | None = None
    """None follows the owner's time zone, also when that changes."""

    @classmethod
    def read(
        cls,
        *,
        at: str | None = None,
        every: str | None = None,
        cron: str | None = None,
        sun: str | None = None,
        offset: str = "0",
        days: str = "* * *",
        dates: str | None = None,
        tz: str | None = None,
        home: ZoneInfo,
        place: Place | None = None,
        now: float,
    ) -> Self:
        """Raises ValueError for a schedule that is unclear or would never come.

        With `sun`, it repeats on `days`, or runs once on the first of `dates` that is not too late.
        """
        zone = zone_named(tz) if tz else home
        own_zone = zone.key if tz else None
        if sun:
            by_sun = _sun_time(sun, float(offset), days, place)
            due = _first_by_sun(by_sun, dates, zone, now)
            return cls(at=due, tz=own_zone) if dates else cls(sun=by_sun, tz=own_zone)
        refuse_capital_m(f"{at}, {every}")
        if bool(cron) == bool(at or every):
            raise Problem(STRINGS["problem.no_time"])
        if cron and len(cron) > MAX_CRON:
            raise ValueError(f"cron may have {MAX_CRON:,} characters")
        if cron:
            return cls(cron=cron_lines.read(cron, datetime.fromtimestamp(now, zone)), tz=own_zone)
        first = _moment(at, zone, now) if at else None
        if every:
            interval = _length(every)
            if interval < 1:
                raise Problem(STRINGS["problem.too_short"])
            any_start = None if first else True
            if interval % DAY:
                start = first.timestamp() if first else now + interval
                return cls(at=start, every=interval, any_start=any_start, tz=own_zone)
            first = first or datetime.fromtimestamp(now, zone) + timedelta(seconds=interval)
            clock = first.replace(tzinfo=None)
            return cls(
                at=first.timestamp(), every=interval, clock=clock, any_start=any_start, tz=own_zone
            )
        if first is None or first.timestamp() <= now:
            present = datetime.fromtimestamp(now, zone).isoformat(timespec="seconds")
            raise Problem(STRINGS["problem.past"], text=at, now=present)
        return cls(at=first.timestamp(), tz=own_zone)

    @property
    def once(self) -> bool:
        return not (self.every or self.cron or self.sun)

    def zone(self, home: ZoneInfo) -> ZoneInfo:
        return ZoneInfo(self.tz) if self.tz else home

    def after(self, moment: float, home: ZoneInfo) -> float | None:
        """The first run later than `moment`."""
        due = self._next(moment, self.zone(home))
        return None if due and self.until and due > self.until else due

    def _next(self, moment: float, zone: ZoneInfo) -> float | None:
        if self.sun:
            return self.sun.after(moment, zone)
        if self.cron:
            return _cron_after(self.cron, moment, zone)
        assert self.at is not None
        if not self.every:
            return self.at if self.at > moment else None
        # A new zone moves a clock's time by up to a day, so begin early.
        count = int((moment - self.at) // self.every) - 2
        is_before_its_making = moment < self.at - self.every - (DAY if self.clock else 60)
        if not (self.any_start and is_before_its_making):
            count = max(count, 0)
        while True:
            if self.clock:
                due = (self.clock + timedelta(seconds=count * self.every)).replace(tzinfo=zone)
                when = due.timestamp()
            else:
                when = self.at + count * self.every
            if when > moment:
                return when
            count += 1

    def latest(self, since: float, until: float, home: ZoneInfo) -> float | None:
        """The last run later than `since` and no later than `until`."""
        found = None
        # Nearby first, or a job of every second would be followed through thousands of runs.
        for start in (max(since, until - 5), max(since, until - 120), since):
            while (due := self.after(found or start, home)) is not None and due <= until:
                found = due
            if found:
                break
        return found


def _sun_time(event: str, offset: float, days: str, place: Place | None) -> SunTime:
    if place is None:
        raise Problem(STRINGS["problem.no_place"])
    if abs(offset) > LONGEST_OFFSET:
        raise Problem(STRINGS["problem.sun_offset"])
    cron_lines.read(f"0 0 {days}", datetime.now())
    return SunTime.model_validate({"event": event, "offset": offset, "days": days, "place": place})


def _first_by_sun(sun: SunTime, dates: str | None, zone: ZoneInfo, now: float) -> float:
    days = map(date.fromisoformat, (dates or "").split())
    times = [sun.on(day, zone) for day in days] if dates else [sun.after(now, zone)]
    if not any(times):
        raise Problem(STRINGS["problem.no_sun"])
    if ahead := [due for due in times if due and due > now]:
        return ahead[0]
    present = datetime.fromtimestamp(now, zone)
    raise Problem(STRINGS["problem.passed"], now=f"{present:%Y-%m-%d %H:%M}")


def _cron_after(expression: str, moment: float, zone: ZoneInfo) -> float | None:
    fields = expression.split()
    if len(fields) == 6 and fields[0].isdigit():
        # cronsim handles clock changes only for five fields, so add a fixed second ourselves.
        second = int(fields[0])
        due = _cron_after(" ".join(fields[1:]), moment - second, zone)
        return None if due is None else due + second
    # In the hour that comes twice, cronsim may first offer a time that has already passed.
    times = (due.timestamp() for due in CronSim(expression, datetime.fromtimestamp(moment, zone)))
    return next((due for due in times if due > moment), None)


def _length(text: str) -> float:
    """A bare number could as well mean minutes, or an hour of the day."""
    if re.fullmatch(r"[\d.]+", text.strip()):
        raise Problem(STRINGS["problem.no_unit"], text=text[:40])
    return seconds(text)


def _moment(text: str, zone: ZoneInfo, now: float) -> datetime:
    text = text.strip()
    try:
        if clock := CLOCK.fullmatch(text):
            hour, minute, second = (int(part or 0) for part in clock.groups())
            today = datetime.fromtimestamp(now, zone).date()
            due = datetime.combine(today, time(hour, minute, second), zone)
            return due if due.timestamp() > now else due + timedelta(days=1)
        if re.match(r"\d{4}-", text):
            due = datetime.fromisoformat(text)
            due.replace(tzinfo=due.tzinfo or zone).astimezone(UTC)  # Raises at the calendar's ends.
            return due.astimezone(zone) if due.tzinfo else due.replace(tzinfo=zone)
        delay = _length(text.removeprefix("in ").removeprefix("+"))
        return datetime.fromtimestamp(now + delay, zone)
    except (ValueError, OverflowError):
        raise Problem(STRINGS["problem.not_a_time"], text=text[:40]) from None
