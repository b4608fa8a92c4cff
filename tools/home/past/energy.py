"""What the whole house used, from the meters on Home Assistant's Energy dashboard."""

from collections import defaultdict
from collections.abc import Sequence

from tools.home.display import amount
from tools.home.house import Snapshot
from tools.home.past import series
from tools.home.past.report import NO_RECORDS, Report, chart, late_start
from tools.home.past.steps import Steps
from tools.home.records import Increase, Meter, Period, Records

MOST_DEVICES = 5
_KILOWATT_HOURS = {
    **{"mWh": 1e-6, "Wh": 1e-3, "kWh": 1, "MWh": 1e3, "GWh": 1e6, "TWh": 1e9},
    **{"J": 1 / 3.6e6, "kJ": 1 / 3600, "MJ": 1 / 3.6, "GJ": 1000 / 3.6},
}
_NAMES = {
    "home": "Measured at the main panel",
    "from_grid": "From the grid",
    "to_grid": "Returned to the grid",
    "solar": "Solar production",
    "from_battery": "From the battery",
    "to_battery": "Into the battery",
    "gas": "Gas",
    "water": "Water",
}
_IN_USE = {"from_grid": 1, "solar": 1, "from_battery": 1, "to_grid": -1, "to_battery": -1}


async def report(
    meters: Sequence[Meter], period: Period, records: Records, house: Snapshot, *, is_whole: bool
) -> Report:
    """`is_whole` says that no meter was left out, so that they add up to the house's use."""
    by_role: defaultdict[tuple[str, str], list[Increase]] = defaultdict(list)
    devices, missing, first = [], [], period.start
    for meter in meters:
        found = await series.increases(meter.id, house.entities.get(meter.id), period, records)
        factor = _KILOWATT_HOURS.get(meter.unit)
        unit = meter.unit if factor is None else "kWh"
        found = [each._replace(amount=each.amount * (factor or 1)) for each in found]
        if meter.role == "device":
            devices += [(_total(found), unit, meter.name[:80])] if found else []
        elif found:
            by_role[meter.role, unit] += found
            first = max(first, found[0].start)
        else:
            missing.append(meter)
    if not (by_role or devices):
        return Report([NO_RECORDS], {})
    totals = {
        (_NAMES[role], role, unit): by_role[role, unit]
        for role, unit in sorted(by_role, key=lambda key: list(_NAMES).index(key[0]))
    }
    flows = {key: found for key, found in by_role.items() if key[0] in _IN_USE}
    is_whole &= not any(meter.role in _IN_USE for meter in missing)
    if is_whole and ("from_grid", "kWh") in flows and all(unit == "kWh" for _, unit in flows):
        used = [
            each._replace(amount=each.amount * _IN_USE[role])
            for (role, _), found in flows.items()
            for each in found
        ]
        totals = {("Electricity used", "used", "kWh"): used} | totals
    lines = [f"{name}: {amount(_total(found), unit)}." for (name, _, unit), found in totals.items()]
    if late := late_start(first, period, house.zone):
        lines += late if len(meters) == 1 else [f"For some meters: {late[0]}"]
    if missing:
        lines.append(f"No records of: {', '.join(m.name[:80] for m in missing[:MOST_DEVICES])}.")
    if devices := sorted(devices, reverse=True)[:MOST_DEVICES]:
        listed = ", ".join(f"{name} {amount(total, unit)}" for total, unit, name in devices)
        lines.append(f"Devices that used most: {listed}.")
    details = {
        "totals": [
            {"of": role, "total": round(_total(found), 6), "unit": unit}
            for (_, role, unit), found in totals.items()
        ],
        "devices": [
            {"name": name, "total": round(n, 6), "unit": unit} for n, unit, name in devices
        ],
    }
    if not totals:
        return Report(lines, details)
    (name, _, unit), found = next(iter(totals.items()))
    steps = Steps(period, house.zone, hourly=True, totals=True)
    title = f"{name}: {unit} per {steps.name}"
    return Report(lines, details, chart("bar", title, steps, steps.sums(found)))


def _total(increases: Sequence[Increase]) -> float:
    return sum(each.amount for each in increases)
