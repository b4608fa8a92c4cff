"""Whether devices did what a service asked. Home Assistant's answer says only that it tried."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from tools.contract import State, ToolError
from tools.home.house import House, Snapshot

LOOK_EVERY = 0.25


@dataclass(frozen=True)
class ExpectedState:
    states: tuple[str, ...]
    seconds: float


EXPECTED_STATES = {
    "lock.lock": ExpectedState(("locked",), 30),
    "lock.unlock": ExpectedState(("unlocked", "open"), 30),
    "cover.open_cover": ExpectedState(("open",), 120),
    "cover.close_cover": ExpectedState(("closed",), 120),
    **{
        f"{kind}.turn_{state}": ExpectedState((state,), 10)
        for kind in ("light", "switch", "fan")
        for state in ("on", "off")
    },
}
"""The services whose effect is one known state."""


def verdict(goal: ExpectedState, ids: Sequence[str], now: Snapshot) -> State:
    states = {now.entities[name].state if name in now.entities else "" for name in ids}
    return "done" if states <= set(goal.states) else "running"


async def wait_for(
    goal: ExpectedState, ids: Sequence[str], house: House, before: Snapshot
) -> State:
    """A lock that was jammed already gets the whole time to come free."""
    deadline = time.monotonic() + goal.seconds
    while True:
        try:
            now = await house.snapshot()
        except ToolError:
            return "unknown"
        if verdict(goal, ids, now) == "done":
            return "done"
        jammed, is_late = _jammed(ids, now), time.monotonic() > deadline
        if jammed - _jammed(ids, before) or (jammed and is_late):
            return "failed"
        if is_late:
            return "unknown"
        await asyncio.sleep(LOOK_EVERY)


def _jammed(ids: Sequence[str], now: Snapshot) -> set[str]:
    return {name for name in ids if name in now.entities and now.entities[name].state == "jammed"}
