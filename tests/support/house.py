"""The benchmark's small house as a fixture, for tests that need no real Home Assistant."""

import pytest

from tests.benchmarks.competence.house import TOKEN, House
from tests.support.programs import eventually


@pytest.fixture
async def house():
    async with House() as served:
        yield served


async def connect(hub, house, **settings):
    hub.configure(homeAssistant={"url": house.url, "token": TOKEN, **settings})

    async def answers():
        return (await hub.call("home_states", query="thermostat")).ok

    await eventually(answers)
