"""When a job runs: once, at an interval, or by a cron expression."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import BeforeValidator

from tools.caller import Record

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
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def seconds(value: object) -> float:
    """Reads a number of seconds, or a length of time such as "90s" or "1h 30m"."""
    text = str(value).strip().lower()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        total = float(text)
    else:
        parts = _AMOUNT.findall(text[:100])
        if not parts or _AMOUNT.sub("", text) or any(unit not in _UNITS for _, unit in parts):
            raise ValueError(f"{text[:40]!r} is not a length of time; write 30s, 5m, 1h30m or 2d")
        total = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
    if total > LONGEST:
        raise ValueError(f"{text[:40]!r} is longer than the limit of ten years")
    return total


Seconds = Annotated[float, BeforeValidator(seconds)]


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name.strip())
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; use a name such as Europe/Berlin") from None


class Schedule(Record):
    at: float | None = None
    """The one run, or with `every` the first."""
    every: float | None = None
    clock: datetime | None = None
    """With `every` in whole days, the first run as a clock shows it, in whichever zone applies."""
    any_start: bool | None = None
    """With `every`, that nobody chose `at`. It came from a clock, which may have been ahead."""
    cron: str | None = None
    tz: str | None = None
    """None follows the owner's time zone, also when that changes."""

    @classmethod
    def read(
        cls,
        *,
        at: str | None = None,
        every: str | None = None,
        cron: str | None = None,
        tz: str | None = None,
        home: ZoneInfo,
        now: float,
    ) -> Self:
        """Raises ValueError for a schedule that is unclear or would never come."""
        zone = zone_named(tz) if tz else home
        own_zone = zone.key if tz else None
        if bool(cron) == bool(at or every):
            raise ValueError("give one of at (once), every (an interval) or cron")
        if cron and len(cron) > MAX_CRON:
            raise ValueError(f"cron may have {MAX_CRON:,} characters")
        if cron:
            expression = _NICKNAMES.get(cron.strip().lower(), " ".join(cron.split()))
            try:
                next(CronSim(expression, datetime.fromtimestamp(now, zone)))
            except CronSimError as error:
                raise ValueError(
                    f"cron {cron!r}: {str(error).lower()}. The fields are minute, hour, day, month"
                    " and weekday, as in '0 8 * * 1-5'"
                ) from None
            except StopIteration:
                raise ValueError(f"cron {cron!r} names a day that never comes") from None
            return cls(cron=expression, tz=own_zone)
        first = _moment(at, zone, now) if at else None
        if every:
            interval = _length(every)
            if interval < 1:
                raise ValueError("every must be at least one second")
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
            raise ValueError(f"at {at!r} is in the past; it is now {present}")
        return cls(at=first.timestamp(), tz=own_zone)

    @property
    def once(self) -> bool:
        return not (self.every or self.cron)

    def zone(self, home: ZoneInfo) -> ZoneInfo:
        return ZoneInfo(self.tz) if self.tz else home

    def after(self, moment: float, home: ZoneInfo) -> float | None:
        """The first run later than `moment`."""
        zone = self.zone(home)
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
        raise ValueError(f"{text[:40]!r} needs a unit; write 30s, 5m, 1h30m or 2d")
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
        raise ValueError(
            f"at {text[:40]!r} is not a time; write 2027-03-01T08:00, 08:00 or a delay such as 20m"
        ) from None
