import socket
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.features.home_assistant.recorder import meters_in
from tools.home.past import series, steps
from tools.home.records import Period, Row

ZONES = [ZoneInfo(name) for name in ("Europe/Berlin", "Asia/Kolkata", "America/Santiago")]
CLOCKS_CHANGE = [datetime(2027, *day, tzinfo=ZONES[0]).timestamp() for day in ((3, 28), (10, 31))]


@given(
    st.sampled_from(ZONES),
    st.sampled_from(CLOCKS_CHANGE),
    st.integers(-90_000, 20_000),
    st.floats(0, 8.5).map(lambda power: round(10**power)),
)
def test_any_period_is_a_few_steps_that_cover_it_once(zone, day, offset, length):
    period = Period(day + offset, day + offset + length)
    divided = steps.Steps(period, zone)
    assert 0 < len(divided.labels) <= steps.MOST + 2
    assert sum(seconds for _, seconds in divided.overlaps(*period)) == length


@pytest.mark.parametrize(
    ("states", "only_rises", "total"),
    [
        (["10", "12", "unavailable", "15"], True, 5),
        (["10", "12", "1", "3"], True, 5),
        (["100", "99.5", "101"], True, 1),
        (["10", "2"], False, -8),
    ],
)
def test_a_meter_counts_across_gaps_and_resets(states, only_rises, total):
    rows = [Row(at, state, {}) for at, state in enumerate(states)]
    assert sum(each.amount for each in series.counted(rows, only_rises=only_rises)) == total


def test_the_dashboards_other_layouts_give_their_meters():
    grid = {"flow_from": [{"stat_energy_from": "a"}], "flow_to": [{"stat_energy_to": "b"}]}
    battery = {"stat_energy_from_solar": "c", "stat_energy_to_home": "d"}
    sources = [{"type": "grid", **grid}, {"type": "battery", **battery}]
    roles = {meter.id: meter.role for meter in meters_in({"energy_sources": sources})}
    assert roles == {"a": "from_grid", "b": "to_grid", "c": "to_battery", "d": "from_battery"}


async def test_an_overlong_name_is_refused_before_the_house_is_asked(start_hub):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        hub = await start_hub(homeAssistant={"url": url, "token": "t"})

        assert "255 characters" in (await hub.call("home_history", entity="energy" * 50)).text
