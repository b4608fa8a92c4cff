"""What happened to the world between two moments, in terms that no tool's spelling enters."""

import itertools
import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_NOTES = ("memory/", "shared-notes/", "MEMORY.md", "USER.md")
_CHANGING = ("system.notify", "system.speak", "camera.watch", "canvas.")


@dataclass
class Effect:
    kind: str
    subject: str
    changes: bool = True
    """False for what only looks, such as a photo or a visit to a page."""
    fields: dict = field(default_factory=dict)


def _lines(before, after):
    old, new = ([line.strip() for line in text.splitlines()] for text in (before, after))
    return {
        "added": "\n".join(line for line in new if line and line not in old)[:2000],
        "removed": "\n".join(line for line in old if line and line not in new)[:2000],
    }


def of_files(before, after):
    """Notes count as one text, since it does not matter which file holds a fact."""
    notes = [
        "\n".join(text for name, text in sorted(files.items()) if name.startswith(_NOTES))
        for files in (before, after)
    ]
    if any((lines := _lines(*notes)).values()):
        yield Effect("note", "changed", fields=lines)
    for name in sorted({*before, *after}):
        if not name.startswith(_NOTES) and before.get(name) != after.get(name):
            change = "added" if name not in before else "changed" if name in after else "deleted"
            lines = _lines(before.get(name, ""), after.get(name, ""))
            yield Effect("file", name, fields={"change": change, **lines})


def of_house(before, after):
    for entity, (state, attributes) in after.items():
        if before[entity] != (state, attributes):
            changed = {key: v for key, v in attributes.items() if before[entity][1].get(key) != v}
            yield Effect("state", entity, fields={"is": state, **changed})


def of_device(device):
    for command, params in device.received:
        fields = {"command": command, "params": _json(params)}
        yield Effect("node", device.key, command.startswith(_CHANGING), fields)


def of_automations(before, after, zone, moments):
    """`moments` are the times from which "in 20 minutes" may have been counted."""
    old = dict(before)
    for id, (body, next_run) in after.items():
        # One that was removed and made again under its name has been changed.
        remade = (key for key in old if key not in after and old[key][0]["name"] == body["name"])
        was, _ = old.pop(id if id in old else next(remade, None), (None, None))
        if body == was:
            continue
        change = "paused" if not body["enabled"] else "changed" if was else "added"
        fields = {"name": body["name"], "does": _json([body["name"], body["action"]])}
        fields["to"] = body["action"].get("to") or "me"
        if body.get("rule"):
            fields["when"] = _json(body["rule"]["when"])
        if body.get("schedule") and next_run:
            fields["when"] = _when(body["schedule"], next_run, zone, moments[0])
            fields["minutes"] = " ".join({str(round((next_run - at) / 60)) for at in moments})
        yield Effect(body["kind"], change, fields=fields)
    for body, _ in old.values():
        yield Effect(body["kind"], "removed", fields={"name": body["name"]})


def _when(schedule, next_run, zone, asked):
    """Such as "once tomorrow 07:30", "daily 21:00" or "Mon Tue 08:00", on the owner's clock."""
    first = datetime.fromtimestamp(next_run, zone)
    if schedule.get("cron"):
        own = ZoneInfo(schedule["tz"]) if schedule.get("tz") else zone
        later = CronSim(schedule["cron"], first.astimezone(own))
        runs = [first, *(run.astimezone(zone) for run in itertools.islice(later, 14))]
    elif schedule.get("every"):
        runs = [first + timedelta(seconds=schedule["every"] * count) for count in range(15)]
    else:
        days = (first.date() - datetime.fromtimestamp(asked, zone).date()).days
        return f"once {({0: 'today', 1: 'tomorrow'}).get(days, first.date())} {first:%H:%M}"
    if any((b.date() - a.date()).days > 7 for a, b in itertools.pairwise(runs)):
        return f"less than weekly from {first:%Y-%m-%d %H:%M}"
    days = [_DAYS[day] for day in sorted({run.weekday() for run in runs})]
    if len(days) == 7:
        days = ["daily" if (runs[-1].date() - first.date()).days < len(runs) else "some days"]
    return " ".join([*days, *sorted({f"{run:%H:%M}" for run in runs})])


def _json(value):
    return json.dumps(value, ensure_ascii=False)
