"""Chooses how an entity's past is told, by what kind of thing it is."""

import asyncio

from tools.home import display
from tools.home.house import Entity, Snapshot, as_number
from tools.home.past import amounts, changes, series
from tools.home.past.report import Report, iso
from tools.home.records import Period, Records, Row

_LOOK_BACK_DAYS = (7, 30, 365)
# The attribute that such an entity measures.
_MEASURED = {
    "climate": "current_temperature",
    "water_heater": "current_temperature",
    "humidifier": "current_humidity",
    "weather": "temperature",
}


async def report(
    entity: Entity, period: Period, records: Records, house: Snapshot, *, may_look_back: bool
) -> Report:
    if _is_a_meter(entity):
        counted = await series.increases(entity.id, entity, period, records)
        return await asyncio.to_thread(amounts.of_meter, entity, counted, period, house)
    if _is_a_number(entity):
        found = await series.readings(entity, period, records)
        return await asyncio.to_thread(
            amounts.of_readings, entity, found, entity.unit, period, house
        )
    rows = list(await records.states(entity.id, period, attributes=entity.kind in _MEASURED))
    told = await asyncio.to_thread(changes.report, entity, rows, period, house)
    if entity.kind in _MEASURED:
        told = await asyncio.to_thread(_with_attributes, told, entity, rows, period, house)
    if may_look_back and len(changes.changes_in(rows)) < 2:
        return await _with_earlier(told, entity, period, records, house)
    return told


def _is_a_meter(entity: Entity) -> bool:
    if kind := entity.attributes.get("state_class"):
        return kind in ("total", "total_increasing")
    return entity.kind == "sensor" and entity.device_class in ("energy", "gas", "water")


def _is_a_number(entity: Entity) -> bool:
    if entity.kind == "sensor" and (entity.unit or entity.attributes.get("state_class")):
        return True
    is_numeric = entity.kind == "sensor" and as_number(entity.state) is not None
    return entity.kind in ("number", "input_number", "counter") or (
        is_numeric and entity.device_class != "enum"
    )


def _with_attributes(
    told: Report, entity: Entity, rows: list[Row], period: Period, house: Snapshot
) -> Report:
    """A thermostat's state is only its mode. What it did and measured is in its attributes."""
    key, lines, details = _MEASURED[entity.kind], list(told.lines), dict(told.details)
    if any("hvac_action" in row.attributes for row in rows):
        actions = [
            row._replace(state=row.attributes.get("hvac_action") or "unknown") for row in rows
        ]
        doing = changes.report(entity, actions, period, house)
        lines += ["What it was doing:", *(line for line in doing.lines if line not in lines)]
        details["actions"] = doing.details["states"]
    if not (readings := series.as_readings(rows, period.end, key)):
        return Report(lines, details, told.chart)
    unit = display.attribute_unit(entity, key, house)
    measured = amounts.of_readings(entity, readings, unit, period, house)
    lines += ["What it measured:", *(line for line in measured.lines if line not in lines)]
    return Report(lines, details | measured.details, measured.chart)


async def _with_earlier(
    told: Report, entity: Entity, period: Period, records: Records, house: Snapshot
) -> Report:
    """ "When was it last opened?" names no period, and the answer may be weeks old."""
    earlier: list[Row] = []
    for days in _LOOK_BACK_DAYS:
        start = period.end - days * 86400
        rows = await records.states(entity.id, Period(start, period.end))
        earlier = [row for row in changes.changes_in(rows) if row.at < period.start][::-1]
        if len(earlier) >= 2 or not rows or rows[0].at > start + 1:
            break
    if not (earlier := earlier[: changes.MOST_CHANGES // 2]):
        return told
    listed = "; ".join(
        f"{display.moment(row.at, house.zone)} {display.state(entity, house, row.state)[:60]}"
        for row in earlier
    )
    details = [{"at": iso(row.at, house.zone), "state": row.state} for row in earlier]
    lines = [*told.lines, f"Latest changes before this period: {listed}."]
    return Report(lines, told.details | {"earlier": details}, told.chart)
