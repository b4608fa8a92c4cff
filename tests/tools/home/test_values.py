"""Values as people say them, and as Home Assistant's page shows them."""

from zoneinfo import ZoneInfo

import pytest

from tools.contract import ToolError
from tools.home import display, values
from tools.home.house import Entity, Snapshot
from tools.home.layout import Layout, Listing

LAYOUT = Layout(listings={"sensor.rounded": Listing(precision=1)}, temperature_unit="°F")
HOUSE = Snapshot({}, LAYOUT, {}, ZoneInfo("Asia/Shanghai"))
WHITE = {"supported_color_modes": ["color_temp"], "min_color_temp_kelvin": 2500}


def as_data(service, value, state="on", **attributes):
    entity = Entity(f"{service.partition('.')[0]}.it", state, attributes)
    return values.as_data(service, value, entity, HOUSE)


@pytest.mark.parametrize(
    ("service", "value", "attributes", "data"),
    [
        ("light.turn_on", "３０％", {}, {"brightness_pct": 30}),
        ("light.turn_on", "30 percent", {}, {"brightness_pct": 30}),
        ("light.turn_on", "Sky Blue 5%", {}, {"color_name": "skyblue", "brightness_pct": 5}),
        ("light.turn_on", "#FF8000", {}, {"rgb_color": [255, 128, 0]}),
        ("light.turn_on", "dimmer", {"brightness": 26}, {"brightness_pct": 1}),
        ("light.turn_on", "-10%", {"brightness": 255}, {"brightness_pct": 90}),
        ("light.turn_on", "warm white", WHITE, {"color_temp_kelvin": 2700}),
        (
            "light.turn_on",
            "暖一点",
            WHITE | {"color_temp_kelvin": 2700},
            {"color_temp_kelvin": 2500},
        ),
        ("climate.set_temperature", "20°C", {}, {"temperature": 68}),
        ("climate.set_temperature", "-5", {}, {"temperature": -5}),
        ("climate.set_temperature", "cooler", {"temperature": 70}, {"temperature": 68}),
        ("media_player.volume_set", "0.5", {}, {"volume_level": 0.5}),
        ("media_player.volume_set", "大声一点", {"volume_level": 0.95}, {"volume_level": 1}),
        (
            "climate.set_hvac_mode",
            "Fan only",
            {"hvac_modes": ["fan_only"]},
            {"hvac_mode": "fan_only"},
        ),
        ("number.set_value", "-3", {}, {"value": -3}),
        ("todo.add_item", "Half, Warmer", {}, {"item": "Half, Warmer"}),
    ],
)
def test_a_value_becomes_the_field_of_its_service(service, value, attributes, data):
    assert as_data(service, value, **attributes) == data


@pytest.mark.parametrize(
    ("service", "value", "attributes", "cause"),
    [
        ("light.turn_on", "150%", {}, "between 0% and 100%"),
        ("light.turn_on", "cosy", {}, "no brightness or colour"),
        ("light.turn_on", "red", WHITE, "has no colours"),
        ("light.turn_on", "30%", {"supported_color_modes": ["onoff"]}, "cannot be dimmed"),
        ("light.turn_on", "dimmer", {"state": "off"}, "is off"),
        ("climate.set_temperature", "30%", {}, "takes degrees"),
        ("climate.set_temperature", "warmer", {}, "reports no temperature"),
    ],
)
def test_a_value_that_cannot_work_is_refused(service, value, attributes, cause):
    with pytest.raises(ToolError, match=cause):
        as_data(service, value, **attributes)


@pytest.mark.parametrize(
    ("entity", "state", "attributes", "shown"),
    [
        ("sensor.rounded", "1234.25", {"unit_of_measurement": "W"}, "1,234.3 W"),
        ("sensor.rounded", "-0.04", {"unit_of_measurement": "°C"}, "0.0 °C"),
        ("sensor.rounded", "unavailable", {"unit_of_measurement": "W"}, "unavailable"),
        ("sensor.it", "48.50", {"unit_of_measurement": "%"}, "48.50%"),
        ("sensor.it", "2027", {}, "2027"),
        (
            "sensor.it",
            "1.5",
            {"device_class": "duration", "unit_of_measurement": "h"},
            "1 h 30 min",
        ),
        ("sensor.it", "2027-03-01T23:00:00+00:00", {}, "2027-03-02 07:00:00 CST"),
        ("input_number.it", "5.0", {}, "5"),
        ("binary_sensor.it", "on", {"device_class": "moisture"}, "wet"),
        ("person.it", "not_home", {}, "away"),
        ("light.it", "on", {"brightness": 1}, "on, 1%"),
        ("cover.it", "open", {"current_position": 70}, "open, 70%"),
        (
            "climate.it",
            "off",
            {"temperature": 70, "current_temperature": 64},
            "off, currently 64 °F",
        ),
    ],
)
def test_a_state_is_shown_as_on_the_page(entity, state, attributes, shown):
    assert display.summary(Entity(entity, state, attributes), HOUSE) == shown
