"""Turns the one plain value of a service call into the field that its service wants."""

import math
import re
import unicodedata
from typing import Any, NamedTuple

from tools.contract import ToolError
from tools.home import colours
from tools.home.house import Entity, Snapshot, as_number
from tools.phrases import words

_NUMBERS = {
    "light.turn_on": "brightness_pct",
    "climate.set_temperature": "temperature",
    "climate.set_humidity": "humidity",
    "water_heater.set_temperature": "temperature",
    "humidifier.set_humidity": "humidity",
    "cover.set_cover_position": "position",
    "cover.set_cover_tilt_position": "tilt_position",
    "valve.set_valve_position": "position",
    "fan.turn_on": "percentage",
    "fan.set_percentage": "percentage",
    "media_player.volume_set": "volume_level",
    "number.set_value": "value",
    "input_number.set_value": "value",
}
_WORDS = {
    "climate.set_hvac_mode": "hvac_mode",
    "climate.set_preset_mode": "preset_mode",
    "climate.set_fan_mode": "fan_mode",
    "fan.set_preset_mode": "preset_mode",
    "media_player.select_source": "source",
    "select.select_option": "option",
    "input_select.select_option": "option",
    "text.set_value": "value",
    "input_text.set_value": "value",
    "todo.add_item": "item",
    "todo.remove_item": "item",
    "shopping_list.add_item": "name",
}
_NUMBER = re.compile(r"([+-]?\d{1,9}(?:\.\d{1,9})?) ?(%|percent|°[cf]?|[cfk]|degrees?|度)?")
_LEVELS = {
    word: level
    for level, said in {
        100: "full|max|maximum|brightest|最亮|最大|全开",
        50: "half|halfway|一半",
        25: "quarter|a quarter",
        1: "min|minimum|dimmest|最暗|最小",
    }.items()
    for word in said.split("|")
}
_WHITES = {
    word: kelvin
    for kelvin, said in {
        2700: "warm|warm white|soft white|暖白|暖光|暖色|暖白光",
        4000: "neutral|neutral white|natural white|自然光|中性光",
        6000: "cool|cold|cool white|cold white|daylight|冷白|冷光|冷色|冷白光",
    }.items()
    for word in said.split("|")
}
_UP, _DOWN = "up|higher|more|increase|raise|高|升高", "down|lower|less|decrease|低|降低"
_KELVIN = "color_temp_kelvin"


class _Step(NamedTuple):
    """How a field is moved by a word such as "warmer"."""

    attribute: str
    size: float
    up: str
    down: str


_STEPS = {
    "brightness_pct": _Step("brightness", 20, f"brighter|亮|{_UP}", f"dimmer|darker|暗|{_DOWN}"),
    _KELVIN: _Step(_KELVIN, 500, "cooler|colder|冷", "warmer|暖"),
    "temperature": _Step(
        "temperature", 1, f"warmer|hotter|暖|暖和|热|{_UP}", f"cooler|colder|冷|凉|凉快|{_DOWN}"
    ),
    "humidity": _Step("humidity", 5, _UP, f"drier|{_DOWN}"),
    "position": _Step("current_position", 20, _UP, _DOWN),
    "percentage": _Step("percentage", 25, f"faster|快|大|{_UP}", f"slower|慢|小|{_DOWN}"),
    "volume_level": _Step(
        "volume_level", 10, f"louder|大|大声|{_UP}", f"quieter|softer|小|小声|{_DOWN}"
    ),
}
_PERCENTAGES = "brightness_pct position tilt_position percentage volume_level humidity".split()
_A_LITTLE = re.compile(
    r"^(?:a (?:little )?bit |a little |slightly |再?调|再|更)|(?:一?点儿?|一?些)$"
)
# Where an entity lists the words that a field can take.
_OPTIONS = {"source": "source_list"} | {
    field: f"{field}s" for field in ("hvac_mode", "preset_mode", "fan_mode", "option")
}
_COLOUR_MODES = {"hs", "xy", "rgb", "rgbw", "rgbww"}


class Unsuitable(ToolError):
    """The value makes sense, but not for this entity. Others in its area may take it."""

    def __init__(self, entity: Entity, why: str) -> None:
        super().__init__(f"{entity.id} {why}.", "invalid_arguments")


def takes_a_number(service: str) -> bool:
    return service in _NUMBERS


def as_data(service: str, value: str, entity: Entity | None, house: Snapshot) -> dict[str, Any]:
    """The fields for one entity, since "warmer" depends on how warm it is."""
    if not (value := value.strip()):
        return {}
    entity = entity or Entity(service, "unknown")
    said = " ".join(unicodedata.normalize("NFKC", value).lower().split())
    if service == "light.turn_on":
        data: dict[str, Any] = {}
        for part in filter(
            None, map(str.strip, re.split(r",| and | at | (?=\d+ ?%)|(?<=%) ", said))
        ):
            data |= _for_light(part, entity, house)
        return data
    if service in _NUMBERS:
        if (number := _number(_NUMBERS[service], said, entity, house)) is None:
            raise ToolError(f"{service} needs a number as its value.", "invalid_arguments")
        return {_NUMBERS[service]: number}
    if service in _WORDS:
        return {_WORDS[service]: _option(_WORDS[service], value, entity)}
    if service.startswith("notify."):
        return {"message": value}
    raise ToolError(
        f"{service} takes no plain value. Leave value out, or give its fields in data.",
        "invalid_arguments",
    )


def _for_light(said: str, light: Entity, house: Snapshot) -> dict[str, Any]:
    modes = set(light.attributes.get("supported_color_modes") or _COLOUR_MODES)
    is_white = re.fullmatch(r"\d{3,5} ?k", said) or said in _WHITES or _direction(_KELVIN, said)
    if is_white or (said in ("white", "白", "白色") and not modes & _COLOUR_MODES):
        if not modes & {"color_temp", *_COLOUR_MODES}:
            raise Unsuitable(light, "has only one shade of white")
        kelvin = _WHITES.get(said) or _number(_KELVIN, said, light, house) or _WHITES["neutral"]
        return {_KELVIN: round(_clamped(_KELVIN, kelvin, light))}
    if (percent := _number("brightness_pct", said, light, house)) is not None:
        if modes == {"onoff"} and 0 < percent < 100:
            raise Unsuitable(light, "cannot be dimmed")
        return {"brightness_pct": percent}
    colour = colours.as_data(said)
    if not modes & _COLOUR_MODES:
        raise Unsuitable(light, "has no colours")
    return colour


def _number(field: str, said: str, entity: Entity, house: Snapshot) -> float | None:
    found = _NUMBER.fullmatch(said)
    if direction := _direction(field, said):
        number = _moved(field, direction * _step(field, entity, house), entity)
    elif (
        found and field in _STEPS and said.startswith(("+", "-") if field in _PERCENTAGES else "+")
    ):
        number = _moved(field, float(found[1]), entity)
    elif found:
        number = _in_own_unit(field, float(found[1]), found[2] or "", house)
    elif field in _PERCENTAGES and said in _LEVELS:
        number = _LEVELS[said]
    else:
        return None
    if field in _PERCENTAGES and not 0 <= number <= 100:
        raise ToolError(f"{said!r} is not between 0% and 100%.", "invalid_arguments")
    number = round(number / 100, 4) if field == "volume_level" else number
    return int(number) if number == int(number) else number


def _in_own_unit(field: str, number: float, unit: str, house: Snapshot) -> float:
    if field == "volume_level" and not unit and number < 1:
        return number * 100
    is_percent = unit in ("%", "percent")
    if unit and field != "value" and is_percent != (field in _PERCENTAGES):
        wanted = "a percentage" if field in _PERCENTAGES else "degrees"
        raise ToolError(f"This takes {wanted}, and not {number:g}{unit}.", "invalid_arguments")
    given, own = unit.lstrip("°"), house.layout.temperature_unit
    if field == "temperature" and (given, own) == ("f", "°C"):
        return round((number - 32) / 1.8 * 2) / 2
    if field == "temperature" and (given, own) == ("c", "°F"):
        return round(number * 1.8 + 32)
    return number


def _direction(field: str, said: str) -> int:
    word, step = _A_LITTLE.sub("", said), _STEPS.get(field)
    return (word in step.up.split("|")) - (word in step.down.split("|")) if step else 0


def _step(field: str, entity: Entity, house: Snapshot) -> float:
    if field == "temperature" and house.layout.temperature_unit == "°F":
        return 2
    own = as_number(entity.attributes.get("percentage_step")) if field == "percentage" else None
    # A fan with three speeds has to go to the next one.
    return own if own and own > 10 else _STEPS[field].size


def _moved(field: str, by: float, entity: Entity) -> float:
    now = as_number(entity.attributes.get(_STEPS[field].attribute))
    if entity.state == "off" and field in ("brightness_pct", "percentage", _KELVIN):
        if by < 0 or field == _KELVIN:
            raise Unsuitable(entity, "is off")
        now = 0
    if now is None and field == _KELVIN:
        now = _WHITES["neutral"]
    if now is None:
        raise Unsuitable(entity, f"reports no {_STEPS[field].attribute} to start from")
    now *= {"brightness_pct": 100 / 255, "volume_level": 100}.get(field, 1)
    moved = _clamped(field, now + by, entity)
    if field == "percentage":
        # Home Assistant rounds a speed down: 66 is the second of three, and 67 the third.
        step = as_number(entity.attributes.get("percentage_step")) or 1
        return int(max(round(moved / step), 1) * step + 0.01)
    return round(moved, 1) if field == "temperature" else round(moved)


def _clamped(field: str, number: float, entity: Entity) -> float:
    limit = {"temperature": "temp"}.get(field, field)
    low, high = (as_number(entity.attributes.get(f"{end}_{limit}")) for end in ("min", "max"))
    if field in _PERCENTAGES:
        # Dimmer and slower do not mean off.
        low, high = low or int(field in ("brightness_pct", "percentage")), high or 100
    return min(max(number, number if low is None else low), high or math.inf)


def _option(field: str, value: str, entity: Entity) -> str:
    """The entity's own spelling of a mode, source or option."""
    options = entity.attributes.get(_OPTIONS.get(field, "")) or ()
    same = [each for each in map(str, options) if words(each) == words(value)]
    return same[0] if len(same) == 1 else value
