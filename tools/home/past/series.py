"""Joins an entity's states, which are kept for days, and its statistics, which stay for good."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tools.home.house import Entity, as_number
from tools.home.records import Increase, Period, Reading, Records, Row

HOUR = 3600
_LONGEST_IN_DETAIL = 2 * 86400 + HOUR
# Home Assistant's own rule: a smaller drop is a jitter, and a larger one a new cycle.
_RESET_BELOW = 0.9


def held(rows: Sequence[Row], end: float) -> Iterator[tuple[Row, float]]:
    """Each row, and until when it held."""
    return zip(rows, [*(row.at for row in rows[1:]), end], strict=False)


def as_readings(rows: Sequence[Row], end: float, attribute: str = "") -> list[Reading]:
    return [
        Reading(row.at, until, value, value, value)
        for row, until in held(rows, end)
        if (value := as_number(row.attributes.get(attribute) if attribute else row.state))
        is not None
    ]


async def readings(entity: Entity, period: Period, records: Records) -> list[Reading]:
    async def in_detail(start: float, end: float) -> list[Reading]:
        return as_readings(await records.states(entity.id, Period(start, end)), end)

    if not entity.attributes.get("state_class"):
        return await in_detail(*period)
    if period.end - period.start <= _LONGEST_IN_DETAIL:
        exact = await in_detail(*period)
        first = exact[0].start if exact else period.end
        if first < period.start + 1:
            return exact
        return [*await records.hourly_readings(entity.id, Period(period.start, first)), *exact]
    if not (hours := await records.hourly_readings(entity.id, period)):
        return await in_detail(*period)
    whole = [hour for hour in hours if hour.end <= period.end] or list(hours)
    tail = await in_detail(whole[-1].end, period.end) or hours[len(whole) :]
    return [*await in_detail(period.start, whole[0].start), *whole, *tail]


async def increases(
    meter_id: str, entity: Entity | None, period: Period, records: Records
) -> list[Increase]:
    """Statistics lack the hour that is running, so the states fill in both ends."""
    hours = await records.hourly_increases(meter_id, period)
    if entity is None:
        return list(hours)
    only_rises = entity.attributes.get("state_class") != "total"

    async def in_detail(start: float, end: float) -> list[Increase]:
        rows = await records.states(meter_id, Period(start, end), attributes=not only_rises)
        return counted(rows, only_rises=only_rises)

    if not (whole := [hour for hour in hours if hour.end <= period.end]):
        return await in_detail(*period) or list(hours)
    tail = await in_detail(whole[-1].end, period.end) or hours[len(whole) :]
    return [*await in_detail(period.start, whole[0].start), *whole, *tail]


def counted(rows: Sequence[Row], *, only_rises: bool) -> list[Increase]:
    """What a meter counted from each state to the next, across its resets."""
    known = [(row, value) for row in rows if (value := as_number(row.state)) is not None]
    # The first marks where the records begin, also if nothing was counted.
    found = [Increase(row.at, row.at, 0) for row, _ in known[:1]]
    for (earlier, before), (row, value) in pairwise(known):
        if only_rises:
            was_reset = value < before * _RESET_BELOW
        else:
            was_reset = row.attributes.get("last_reset") != earlier.attributes.get("last_reset")
        found.append(Increase(row.at, row.at, value if was_reset else value - before))
    return found
