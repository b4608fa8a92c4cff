"""Divides a period into a few hours, days or months of the owner's calendar."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, tzinfo

from tools.home.records import Increase, Period, Reading

MOST = 32
_HOUR, _DAY = 3600, 86400
# The name, the length in seconds, and how a step is labelled.
_SIZES = (
    ("5 minutes", 300, "%H:%M"),
    ("15 minutes", 900, "%H:%M"),
    ("hour", _HOUR, "%H:%M"),
    ("3 hours", 3 * _HOUR, "%a %H:%M"),
    ("day", _DAY, "%m-%d"),
    ("week", 7 * _DAY, "%m-%d"),
    ("month", 30 * _DAY, "%Y-%m"),
    ("year", 365 * _DAY, "%Y"),
)


class Steps:
    def __init__(
        self, period: Period, zone: tzinfo, *, hourly: bool = False, totals: bool = False
    ) -> None:
        """`hourly` is for data that tells nothing about shorter steps.

        `totals` are wanted by the hour or the day, and not for a length in between.
        """
        self.name, size, label = next(
            each
            for each in _SIZES
            if (period.end - period.start) / each[1] <= MOST - 0.5 and each[1] >= hourly * _HOUR
            if not (totals and _HOUR < each[1] < _DAY)
        )
        starts = list(_starts(period, zone, self.name, size))
        self.labels = [f"{start:{label}}" for start in starts]
        self._edges = [period.start, *(start.timestamp() for start in starts[1:]), period.end]

    def _index(self, at: float) -> int:
        return min(max(bisect_right(self._edges, at) - 1, 0), len(self.labels) - 1)

    def overlaps(self, start: float, end: float) -> Iterator[tuple[int, float]]:
        """Each step that a stretch of time touches, with the seconds that they share."""
        for index in range(self._index(start), self._index(end) + 1):
            if (shared := min(end, self._edges[index + 1]) - max(start, self._edges[index])) > 0:
                yield index, shared

    def means(self, readings: Iterable[Reading]) -> list[float | None]:
        sums, seconds = [0.0] * len(self.labels), [0.0] * len(self.labels)
        for reading in readings:
            for index, shared in self.overlaps(reading.start, reading.end):
                sums[index] += reading.mean * shared
                seconds[index] += shared
        return [each / time if time else None for each, time in zip(sums, seconds, strict=True)]

    def sums(self, increases: Iterable[Increase]) -> list[float | None]:
        """None for the steps before the records begin."""
        totals, first = [0.0] * len(self.labels), len(self.labels)
        for increase in increases:
            totals[index := self._index(increase.start)] += increase.amount
            first = min(first, index)
        return [None if index < first else total for index, total in enumerate(totals)]


def _starts(period: Period, zone: tzinfo, name: str, size: int) -> Iterator[datetime]:
    """By the clock on the wall, so that a day stays a day when the clocks change."""
    first = datetime.fromtimestamp(period.start, zone)
    start = first.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    if size < _DAY:
        start += timedelta(seconds=(first - start).total_seconds() // size * size)
    elif name == "week":
        start -= timedelta(days=start.weekday())
    elif name != "day":
        start = start.replace(month=start.month if name == "month" else 1, day=1)
    latest = float("-inf")
    while start.timestamp() < period.end:
        exists = datetime.fromtimestamp(start.timestamp(), zone).hour == start.hour
        if (exists or size > _HOUR) and start.timestamp() > latest:
            latest = start.timestamp()
            yield start
        if name in ("month", "year"):
            start = (start + timedelta(seconds=size, days=2)).replace(day=1)
        else:
            start += timedelta(seconds=size)
