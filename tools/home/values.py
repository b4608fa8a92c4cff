"""Turns the one plain value of a service call into the field that its service wants."""

import re
from typing import Any

from tools.contract import ToolError

_NUMBERS = {
    "light.turn_on": "brightness_pct",
    "climate.set_temperature": "temperature",
    "climate.set_humidity": "humidity",
    "water_heater.set_temperature": "temperature",
    "humidifier.set_humidity": "humidity",
    "cover.set_cover_position": "position",
    "valve.set_valve_position": "position",
    "fan.turn_on": "percentage",
    "fan.set_percentage": "percentage",
    "media_player.volume_set": "volume_level",
    "number.set_value": "value",
    "input_number.set_value": "value",
}
_WORDS = {
    "light.turn_on": "color_name",
    "climate.set_hvac_mode": "hvac_mode",
    "media_player.select_source": "source",
    "select.select_option": "option",
    "input_select.select_option": "option",
    "text.set_value": "value",
    "input_text.set_value": "value",
    "todo.add_item": "item",
    "todo.remove_item": "item",
    "shopping_list.add_item": "name",
}
_NUMBER = re.compile(r"(-?\d{1,9}(?:\.\d{1,9})?) ?(%|percent|°[cf]?|degrees?|度|k)?", re.IGNORECASE)


def takes_a_number(service: str) -> bool:
    return service in _NUMBERS


def as_data(service: str, value: str) -> dict[str, Any]:
    if not (value := value.strip()):
        return {}
    if service in _NUMBERS and (found := _NUMBER.fullmatch(value)):
        number, field = float(found[1]), _NUMBERS[service]
        if service == "light.turn_on" and found[2] in ("k", "K"):
            field = "color_temp_kelvin"
        elif field == "volume_level" and (found[2] or number >= 1):
            number /= 100
        return {field: int(number) if number.is_integer() else number}
    if service in _WORDS:
        return {_WORDS[service]: value}
    if service.startswith("notify."):
        return {"message": value}
    if service in _NUMBERS:
        raise ToolError(f"{service} needs a number as its value.", "invalid_arguments")
    raise ToolError(
        f"{service} takes no plain value. Leave value out, or give its fields in data.",
        "invalid_arguments",
    )
