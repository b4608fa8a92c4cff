"""Time that tests can move."""

import asyncio

import pytest


class FastAsyncio:
    """Stands in for `asyncio` in one module, whose pauses then pass `speed` times as fast."""

    def __init__(self, speed):
        self._speed = speed

    def __getattr__(self, name):
        return getattr(asyncio, name)

    def sleep(self, seconds):
        return asyncio.sleep(seconds / self._speed)


@pytest.fixture(autouse=True)
def quick_listeners(monkeypatch):
    """Uvicorn polls for its stop, which would add a third of a second to each test with a hub."""
    monkeypatch.setattr("uvicorn.server.asyncio", FastAsyncio(speed=5))
