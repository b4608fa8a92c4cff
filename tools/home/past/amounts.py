"""The past of a number: the lowest and highest of a reading, or what a meter counted."""

from collections.abc import Sequence
from itertools import pairwise

from tools.home import display
from tools.home.house import Entity, Snapshot
from tools.home.past.report import NO_RECORDS, Report, chart, iso, late_start
from tools.home.past.series import HOUR
from tools.home.past.steps import Steps
from tools.home.records import Increase, Period, Reading

_KILOWATTS = {"mW": 1e-6, "W": 1e-3, "kW": 1, "MW": 1e3}


def of_readings(
    entity: Entity, readings: Sequence[Reading], unit: str, period: Period, house: Snapshot
) -> Report:
    if not readings:
        return Report([NO_RECORDS], {})
    zone, decimals = house.zone, display.precision(entity, house)
    low, high = min(readings, key=lambda r: r.low), max(readings, key=lambda r: r.high)
    seconds = sum(each.end - each.start for each in readings)
    integral = sum(each.mean * (each.end - each.start) for each in readings)
    mean = integral / seconds if seconds else readings[-1].mean

    def shown(value: float, reading: Reading) -> str:
        when = "in the hour from" if reading.is_hourly else "at"
        return (
            f"{display.amount(value, unit, decimals)} {when} {display.moment(reading.start, zone)}"
        )

    lines = late_start(readings[0].start, period, zone)
    lines.append(f"Lowest {shown(low.low, low)}. Highest {shown(high.high, high)}.")
    details = {
        "unit": unit,
        "min": low.low,
        "minAt": iso(low.start, zone),
        "max": high.high,
        "maxAt": iso(high.start, zone),
    }
    # The mean of 350° and 10° is not 180°.
    if entity.attributes.get("state_class") == "measurement_angle":
        return Report(lines, details)
    lines.append(f"Average {display.amount(mean, unit, decimals)}.")
    details["mean"] = round(mean, 6)
    steps_taken = (b for a, b in pairwise(readings) if a.mean != b.mean and not a.is_hourly)
    if last := max((each.start for each in steps_taken if not each.is_hourly), default=None):
        lines.append(f"Last changed at {display.moment(last, zone)}.")
    if unit in _KILOWATTS:
        details["kWh"] = round(energy := integral / HOUR * _KILOWATTS[unit], 6)
        over = display.duration(seconds)
        lines.append(f"That comes to about {display.amount(energy, 'kWh')} in {over} of readings.")
    steps = Steps(period, zone, hourly=any(each.is_hourly for each in readings))
    title = f"{entity.name[:80]}: average {unit or 'value'} per {steps.name}"
    places = 2 if decimals is None else decimals
    return Report(lines, details, chart("line", title, steps, steps.means(readings), places))


def of_meter(
    entity: Entity, increases: Sequence[Increase], period: Period, house: Snapshot
) -> Report:
    if not increases:
        return Report([NO_RECORDS], {})
    total, decimals = sum(each.amount for each in increases), display.precision(entity, house)
    lines = late_start(increases[0].start, period, house.zone)
    lines.append(f"Total in this period: {display.amount(total, entity.unit, decimals)}.")
    hourly = any(each.end > each.start for each in increases)
    steps = Steps(period, house.zone, hourly=hourly, totals=True)
    title = f"{entity.name[:80]}: {entity.unit or 'count'} per {steps.name}"
    details = {"unit": entity.unit, "total": round(total, 6)}
    return Report(
        lines, details, chart("bar", title, steps, steps.sums(increases), max(decimals or 0, 2))
    )
