"""The past of something that has states, such as a door: when, how often and for how long."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from tools.home import display
from tools.home.house import NO_VALUE, Entity, Snapshot
from tools.home.past.report import NO_RECORDS, Report, chart, iso, late_start
from tools.home.past.series import HOUR, held
from tools.home.past.steps import Steps
from tools.home.records import Increase, Period, Row

MOST_STATES = 6
MOST_CHANGES = 10
_LONGEST_STATE = 60
_ACTIVE = "on open unlocked playing home cleaning heating cooling heat cool".split()
# Their state is the time at which they were last used.
_MOMENTARY = frozenset({"button", "event", "input_button", "scene"})


def changes_in(rows: Sequence[Row]) -> list[Row]:
    """A device that drops out and returns as it was has not changed."""
    known = [row for row in rows if row.state not in NO_VALUE]
    return [row for before, row in pairwise(known) if row.state != before.state]


def report(entity: Entity, rows: Sequence[Row], period: Period, house: Snapshot) -> Report:
    if not rows:
        return Report([NO_RECORDS], {})
    if entity.kind in _MOMENTARY:
        return _uses(entity, rows, period, house)
    seconds: defaultdict[str, float] = defaultdict(float)
    for row, until in held(rows, period.end):
        seconds[row.state] += until - row.at
    changes, zone = changes_in(rows), house.zone
    times, last = Counter(row.state for row in changes), {row.state: row.at for row in changes}
    longest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:MOST_STATES]

    def shown(state: str) -> str:
        return display.state(entity, house, state)[:_LONGEST_STATE]

    lines = late_start(rows[0].at, period, zone)
    for state in longest:
        line = f"{shown(state)}: {display.duration(seconds[state])} in all"
        if state in last:
            line += (
                f"; became so {_times(times[state])}, last at {display.moment(last[state], zone)}"
            )
        lines.append(f"{line}.")
    if len(seconds) > MOST_STATES:
        lines.append(f"And {len(seconds) - MOST_STATES} other states.")
    latest = changes[: -MOST_CHANGES - 1 : -1]
    listed = "; ".join(f"{display.moment(row.at, zone)} {shown(row.state)}" for row in latest)
    lines.append(
        f"Changed {_times(len(changes))}. Latest: {listed}."
        if changes
        else "No change is recorded."
    )
    details = {
        "changeCount": len(changes),
        "changes": [{"at": iso(row.at, zone), "state": row.state} for row in latest],
        "states": {
            state: {
                "seconds": round(seconds[state]),
                "times": times[state],
                "last": iso(last[state], zone) if state in last else None,
            }
            for state in longest
        },
    }
    active = next((state for state in _ACTIVE if state in seconds), None)
    if active is None:
        return Report(lines, details)
    steps = Steps(period, zone, totals=True)
    totals: list[float | None] = [None] * len(steps.labels)
    unit, name = (60, "minutes") if steps.name.endswith(("minutes", "hour")) else (HOUR, "hours")
    for row, until in held(rows, period.end):
        for index, shared in steps.overlaps(row.at, until):
            totals[index] = (totals[index] or 0) + shared / unit * (row.state == active)
    title = f"{entity.name[:80]}: {name} {shown(active)} per {steps.name}"
    return Report(lines, details, chart("bar", title, steps, totals))


def _uses(entity: Entity, rows: Sequence[Row], period: Period, house: Snapshot) -> Report:
    # The very first use follows "unknown", and counts like the rest.
    unused = [rows[0]._replace(state="never")] if rows[0].state == "unknown" else []
    uses, steps = changes_in([*unused, *rows]), Steps(period, house.zone, totals=True)
    latest = uses[: -MOST_CHANGES - 1 : -1]
    listed = "; ".join(display.moment(row.at, house.zone) for row in latest)
    lines = late_start(rows[0].at, period, house.zone)
    lines.append(f"Used {_times(len(uses))}" + (f". Latest: {listed}." if uses else "."))
    changes = [{"at": iso(row.at, house.zone), "state": row.state} for row in latest]
    counts = steps.sums([Increase(rows[0].at, 0, 0), *(Increase(r.at, r.at, 1) for r in uses)])
    title = f"{entity.name[:80]}: uses per {steps.name}"
    details = {"changeCount": len(uses), "changes": changes}
    return Report(lines, details, chart("bar", title, steps, counts))


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
