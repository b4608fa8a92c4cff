"""States and attributes as Home Assistant's own page shows them."""

import json
import re
from datetime import datetime, tzinfo
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from tools.home.house import NO_VALUE, Entity, Snapshot, as_number

MAX_ATTRIBUTES = 1200
_MOST_DECIMALS = 20
# What a binary sensor's on and off are called, by device class.
_ON_OFF = {
    **dict.fromkeys(("door", "garage_door", "opening", "window"), ("open", "closed")),
    **dict.fromkeys(
        "carbon_monoxide gas glass_break motion occupancy smoke sound tamper vibration".split(),
        ("detected", "clear"),
    ),
    "battery": ("low", "normal"),
    "battery_charging": ("charging", "not charging"),
    "cold": ("cold", "normal"),
    "connectivity": ("connected", "disconnected"),
    "heat": ("hot", "normal"),
    "light": ("light detected", "no light"),
    "lock": ("unlocked", "locked"),
    "moisture": ("wet", "dry"),
    "moving": ("moving", "not moving"),
    "plug": ("plugged in", "unplugged"),
    "presence": ("home", "away"),
    "problem": ("problem", "OK"),
    "running": ("running", "not running"),
    "safety": ("unsafe", "safe"),
    "update": ("update available", "up-to-date"),
}
_STATES = {
    "not_home": "away",
    "heat_cool": "heat/cool",
    "partlycloudy": "partly cloudy",
    "clear-night": "clear, night",
}
_WITH_FIXED_STATES = frozenset(
    "alarm_control_panel climate device_tracker group person sun water_heater weather".split()
)
_PERCENTAGES = frozenset(
    "battery_level cloud_coverage current_humidity current_position current_tilt_position humidity"
    " max_humidity min_humidity percentage".split()
)
_TEMPERATURES = frozenset(
    "apparent_temperature current_temperature dew_point max_temp min_temp target_temp_high"
    " target_temp_low target_temp_step temperature".split()
)
_FULL_SCALE = {("light", "brightness"): 255, ("media_player", "volume_level"): 1}
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400}
_INTERNAL = frozenset({"friendly_name", "icon", "supported_features", "unit_of_measurement"})
# The attributes that stand beside the state, each in its phrase.
_BESIDE = {
    "light": {"brightness": "{}", "color_temp_kelvin": "{}"},
    "fan": {"percentage": "{}"},
    "cover": {"current_position": "{}"},
    "valve": {"current_position": "{}"},
    "climate": {
        "hvac_action": "{}",
        "temperature": "set to {}",
        "target_temp_low": "from {}",
        "target_temp_high": "to {}",
        "current_temperature": "currently {}",
    },
    "water_heater": {"temperature": "set to {}", "current_temperature": "currently {}"},
    "humidifier": {"humidity": "set to {}", "current_humidity": "currently {}"},
    "media_player": {"media_title": '"{}"', "volume_level": "volume {}"},
    "weather": {"temperature": "{}", "humidity": "humidity {}"},
}
_INSTANT = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]{5,20}(?:Z|[+-]\d\d:\d\d)")


def title(entity: Entity, house: Snapshot) -> str:
    return (
        f"{entity.id} ({', '.join(filter(None, [entity.name[:80], house.areas.get(entity.id)]))})"
    )


def describe(entity: Entity, house: Snapshot, *, in_full: bool = False) -> str:
    line = f"{title(entity, house)}: {summary(entity, house)}"
    if not in_full:
        return line
    listing = house.layout.of(entity.id)
    # Rules and templates go by the stored state, where that is another word.
    is_reworded = state(entity, house) != entity.state and entity.state.replace("_", "").isalpha()
    arranged = {
        "state": entity.state if is_reworded else None,
        "floor": listing.floor and listing.floor.name,
        "labels": [label.name for label in listing.labels],
        "aliases": listing.aliases,
    }
    shown = {key: value for key, value in arranged.items() if value} | {
        key: attribute(entity, key, house)
        for key, value in entity.attributes.items()
        if key not in _INTERNAL and value is not None
    }
    text = json.dumps(shown, ensure_ascii=False) if shown else ""
    cut = "…" if len(text) > MAX_ATTRIBUTES else ""
    return (
        f"{line}, since {_local(entity.changed, house.zone)} {text[:MAX_ATTRIBUTES]}{cut}".rstrip()
    )


def summary(entity: Entity, house: Snapshot) -> str:
    """The state, with the brightness, position or temperature that belongs to it."""
    parts = [state(entity, house)]
    for key, phrase in _BESIDE.get(entity.kind, {}).items():
        is_idle = entity.state in ("off", "closed") and not key.startswith(
            ("current_t", "current_h")
        )
        if entity.attributes.get(key) is not None and not is_idle and entity.state not in NO_VALUE:
            parts.append(phrase.format(str(attribute(entity, key, house))[:80]))
    rgb = entity.attributes.get("rgb_color")
    if entity.kind == "light" and entity.attributes.get("color_temp_kelvin") is None and rgb:
        parts.append(f"colour rgb{tuple(rgb)}")
    return ", ".join(parts)


def state(entity: Entity, house: Snapshot, value: str | None = None) -> str:
    """Its present state, or `value` as it would be shown for this entity."""
    value = entity.state if value is None else value
    if entity.kind in ("binary_sensor", "update") and value in ("on", "off"):
        words = _ON_OFF.get("update" if entity.kind == "update" else entity.device_class)
        return words[value == "off"] if words else value
    if entity.kind in _WITH_FIXED_STATES:
        return _STATES.get(value) or value.replace("_", " ")
    is_measured = entity.unit or entity.attributes.get("state_class") or "number" in entity.kind
    if not is_measured or (number := as_number(value)) is None:
        return _local(value, house.zone)
    if entity.device_class == "duration" and entity.unit in ("min", "h", "d") and number >= 0:
        return duration(number * _SECONDS[entity.unit])
    decimals = precision(entity, house)
    if decimals is None and entity.kind == "sensor":
        decimals = len(value.partition(".")[2]) if "e" not in value.lower() else None
    return amount(number, entity.unit, decimals, most=6)


def precision(entity: Entity, house: Snapshot) -> int | None:
    decimals = house.layout.of(entity.id).precision
    return 2 if decimals is None and entity.device_class == "monetary" else decimals


def attribute(entity: Entity, key: str, house: Snapshot) -> Any:
    value = entity.attributes[key]
    if isinstance(value, str):
        return _local(value, house.zone)
    if (number := as_number(value)) is None:
        return value
    if scale := _FULL_SCALE.get((entity.kind, key)):
        percent = number / scale * 100
        # A light that is on is never shown at 0%.
        return amount(max(percent, 1) if key == "brightness" and number else percent, "%", 0)
    if key in ("media_duration", "media_position"):
        return duration(number)
    return amount(number, unit) if (unit := attribute_unit(entity, key, house)) else value


def attribute_unit(entity: Entity, key: str, house: Snapshot) -> str:
    if key in _TEMPERATURES and entity.kind in ("climate", "water_heater", "weather"):
        return str(entity.attributes.get("temperature_unit") or house.layout.temperature_unit)
    if key in _PERCENTAGES:
        return "%"
    if key.endswith("_kelvin"):
        return "K"
    if entity.kind == "sun" or key == "wind_bearing":
        return "°"
    return str(entity.attributes.get(f"{key.replace('_gust', '')}_unit") or "")


def amount(number: float, unit: str, decimals: int | None = None, *, most: int = 2) -> str:
    """With exactly `decimals`, or else with as few as it needs, up to `most`."""
    places = Decimal(1).scaleb(-min(most if decimals is None else decimals, _MOST_DECIMALS))
    # Halves round up, as in a browser. The context has room for the digits of any float.
    rounded = Decimal(repr(number)).quantize(places, ROUND_HALF_UP, Context(prec=400))
    text = f"{rounded if rounded else abs(rounded):,f}"
    if decimals is None and "." in text:
        text = text.rstrip("0").rstrip(".")
    return f"{text}{unit}" if unit in ("", "%", "°") else f"{text} {unit}"


def duration(seconds: float) -> str:
    """From an hour up, to the nearest minute."""
    total = round(seconds)
    total = total if total < 3600 else round(total / 60) * 60
    counts = {"d": total // 86400, "h": total // 3600 % 24, "min": total // 60 % 60}
    counts["s"] = total % 60
    return " ".join(f"{count} {unit}" for unit, count in counts.items() if count) or "0 s"


def moment(timestamp: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(timestamp, zone):%a %Y-%m-%d %H:%M}"


def _local(text: str, zone: tzinfo) -> str:
    """A point in time in the owner's zone. Any other text stays as it is."""
    try:
        if _INSTANT.fullmatch(text):
            return f"{datetime.fromisoformat(text).astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"
    except (ValueError, OverflowError):
        pass
    return text
