"""Whether devices did what a service asked. Home Assistant's answer says only that it tried."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tools.contract import State, ToolError
from tools.home import colours
from tools.home.house import NO_VALUE, Entity, House, Snapshot, as_number
from tools.home.risk import FOR_ANY_KIND

LOOK_EVERY = 0.25
BRIEF_SECONDS = 2.0
"""How long a person's call waits, so that its result can give the new state."""
_BRIEF_LOOKS = 40
_SECONDS = {"lock": 30, "cover": 120, "valve": 120, "climate": 30, "media_player": 30, "vacuum": 30}
_USUAL_SECONDS = 10
_MOVING = frozenset({"opening", "closing", "locking", "unlocking"})
_SWITCHED = ("light", "switch", "fan", "input_boolean", "humidifier")
_STATES = {
    "lock.lock": ("locked",),
    "lock.unlock": ("unlocked", "open"),
    **{f"{kind}.open_{kind}": ("open",) for kind in ("cover", "valve")},
    **{f"{kind}.close_{kind}": ("closed",) for kind in ("cover", "valve")},
    **{f"{kind}.turn_{state}": (state,) for kind in _SWITCHED for state in ("on", "off")},
    "climate.turn_off": ("off",),
    "climate.turn_on": ("heat", "cool", "heat_cool", "auto", "dry", "fan_only"),
    "media_player.turn_off": ("off", "standby"),
    "media_player.media_play": ("playing", "buffering"),
    "media_player.media_pause": ("paused", "idle", "off", "standby"),
    "vacuum.start": ("cleaning",),
    "vacuum.return_to_base": ("returning", "docked"),
}
"""The services whose effect is a known state."""
# For a field: the attribute that reports it, its scale, and how far a device may round it.
_LEVELS = {
    "brightness": ("brightness", 1, 8),
    "brightness_pct": ("brightness", 2.55, 8),
    "color_temp_kelvin": ("color_temp_kelvin", 1, 200),
    "temperature": ("temperature", 1, 0.5),
    "humidity": ("humidity", 1, 2.5),
    "position": ("current_position", 1, 5),
    "tilt_position": ("current_tilt_position", 1, 5),
    "percentage": ("percentage", 1, 1),
    "volume_level": ("volume_level", 1, 0.035),
}
_AS_STATE = {"set_hvac_mode": "hvac_mode", "select_option": "option", "set_value": "value"}
_AS_ATTRIBUTE = ("preset_mode", "fan_mode", "source")
# With these, a light may end up off although it was turned on.
_UNFORESEEABLE = frozenset({"flash", "brightness_step", "brightness_step_pct", "profile"})

Check = Callable[[Entity], bool]


class Goal(NamedTuple):
    before: Entity
    checks: Sequence[Check]
    seconds: float

    def is_met(self, house: Snapshot) -> bool:
        now = house.entities.get(self.before.id)
        return bool(now and now.state != "unavailable" and all(ok(now) for ok in self.checks))

    def state(self, house: Snapshot) -> str:
        return now.state if (now := house.entities.get(self.before.id)) else ""


def goals(
    service: str, requests: Sequence[tuple[Sequence[str], Mapping[str, Any]]], before: Snapshot
) -> list[Goal]:
    """One for each entity that can be reached and whose outcome can be told."""
    found = []
    for ids, data in requests:
        for entity in (before.entities[name] for name in ids):
            own = (
                service.replace("homeassistant", entity.kind)
                if service in FOR_ANY_KIND
                else service
            )
            if entity.state != "unavailable" and (checks := list(_checks(own, data, entity))):
                seconds = _SECONDS.get(entity.kind, _USUAL_SECONDS)
                found.append(Goal(entity, checks, seconds))
    return found


def _checks(service: str, data: Mapping[str, Any], before: Entity) -> Iterator[Check]:
    kind, _, action = service.partition(".")
    # A fade can take an hour, and a job's next step must not wait for that.
    is_fading = (as_number(data.get("transition")) or 0) > _USUAL_SECONDS / 2
    if kind != before.kind or is_fading or data.keys() & _UNFORESEEABLE:
        return
    if action == "toggle":
        if kind in _SWITCHED and before.state not in NO_VALUE:
            yield lambda now: now.state != before.state
        return
    is_zero = any(
        as_number(data.get(f)) == 0 for f in ("brightness", "brightness_pct", "percentage")
    )
    if states := ("off",) if is_zero and kind in _SWITCHED else _STATES.get(service):
        yield lambda now: now.state in states
    if is_zero or action == "turn_off":
        return
    if (wanted := data.get(_AS_STATE.get(action, ""))) is not None and kind != "text":
        yield lambda now: _is_same(now, wanted)
    if action.startswith(("set_", "select_", "turn_on", "volume_set")):
        for field in data.keys() & _LEVELS.keys():
            if (level := as_number(data[field])) is not None:
                yield _reaches(field, level, before)
        for field in data.keys() & set(_AS_ATTRIBUTE):
            yield _reports(field, data[field])
    if kind == "light" and (colour := colours.hue_and_saturation(data)):
        yield _shows(*colour, before)


def _is_same(now: Entity, wanted: object) -> bool:
    number, reported = as_number(wanted), as_number(now.state)
    if number is None or reported is None:
        return now.state == str(wanted)
    return abs(reported - number) <= (as_number(now.attributes.get("step")) or 0) / 2


def _reports(attribute: str, wanted: object) -> Check:
    return lambda now: now.attributes.get(attribute, wanted) == wanted


def _reaches(field: str, level: float, before: Entity) -> Check:
    attribute, scale, slack = _LEVELS[field]
    wanted = level * scale
    if field == "percentage":  # A speed goes up to the next that the fan has.
        slack = max(slack, (as_number(before.attributes.get("percentage_step")) or 0) - 1)
    elif field == "temperature":
        slack = max(slack, (as_number(before.attributes.get("target_temp_step")) or 0) / 2)
    elif field == "color_temp_kelvin":
        low, high = (as_number(before.attributes.get(f"{end}_{field}")) for end in ("min", "max"))
        wanted = min(max(wanted, low or wanted), high or wanted)

    def check(now: Entity) -> bool:
        if now.state in _MOVING:
            return False
        if (reported := as_number(now.attributes.get(attribute))) is None:
            # A device that has no such value cannot be held to it.
            modes = now.attributes.get("supported_color_modes") or ()
            return not (field == "color_temp_kelvin" and "color_temp" in modes)
        # Half a degree off is rounding if the device moved there, and silence if it did not.
        has_moved = reported != as_number(before.attributes.get(attribute))
        return abs(reported - wanted) <= slack if has_moved else abs(reported - wanted) < slack

    return check


def _shows(hue: float, saturation: float, before: Entity) -> Check:
    def check(now: Entity) -> bool:
        if (shown := colours.hue_and_saturation(now.attributes)) is None:
            return True
        is_hue = saturation < 10 or abs((shown[0] - hue + 180) % 360 - 180) <= 25
        # A bulb shows the nearest colour that it can, so any new colour is an answer.
        was = colours.hue_and_saturation(before.attributes)
        return (is_hue and abs(shown[1] - saturation) <= 30) or was not in (None, shown)

    return check


def _verdict(goals: Sequence[Goal], now: Snapshot, waited: float) -> State:
    """A lock that was jammed already gets the whole time to come free."""
    if not (unmet := [goal for goal in goals if not goal.is_met(now)]):
        return "done"
    is_late = waited > max(goal.seconds for goal in unmet)
    jammed = [goal for goal in unmet if goal.state(now) == "jammed"]
    if any(is_late or goal.before.state != "jammed" for goal in jammed):
        return "failed"
    return "unknown" if is_late else "running"


async def wait_for(goals: Sequence[Goal], house: House) -> State:
    began = time.monotonic()
    while True:
        try:
            now = await house.snapshot()
        except ToolError:
            return "unknown"
        if (state := _verdict(goals, now, time.monotonic() - began)) != "running":
            return state
        await asyncio.sleep(LOOK_EVERY)


async def wait_briefly(goals: Sequence[Goal], house: House) -> State:
    """A blind or a lock that has begun to move has responded, and is not waited for."""
    deadline = time.monotonic() + BRIEF_SECONDS
    while True:
        now = await house.snapshot()
        state = _verdict(goals, now, 0)
        have_responded = all(goal.is_met(now) or goal.state(now) in _MOVING for goal in goals)
        if state != "running" or have_responded or time.monotonic() > deadline:
            return state
        await asyncio.sleep(BRIEF_SECONDS / _BRIEF_LOOKS)


def shortfalls(goals: Sequence[Goal], now: Snapshot, *, is_final: bool) -> list[str]:
    lines = []
    for goal in (goal for goal in goals if not goal.is_met(now)):
        if (state := goal.state(now)) in _MOVING or state == "jammed":
            what = f"is {state}"
        elif now.entities.get(goal.before.id) == goal.before:
            what = "did not respond" if is_final else "did not respond so far"
        else:
            what = "does not report what was asked" + ("" if is_final else " so far")
        lines.append(f"Not confirmed: {goal.before.id} {what}.")
    return lines
