"""One soak: ordinary life under faults, and then the reckoning."""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import httpx

from tests.soak.faults import Faults
from tests.soak.household import Household
from tests.soak.life import Life
from tests.support.automation import history
from tests.support.programs import eventually


@dataclass
class Report:
    told: dict
    runs: Counter
    doubts: Counter
    faults: Counter
    lost: list
    """Never answered, failed with no fault to explain it, or called done and never ran."""
    lost_pairings: set
    tracebacks: list
    samples: list
    """The metrics of the hub's last process, every two seconds."""
    at_rest: tuple
    """The metrics before any fault, and after the last."""

    @property
    def repeated(self):
        return [token for token, count in self.runs.items() if count > 1]


async def metrics(hub):
    text = (await hub.http.get("/metrics")).text
    return {name: float(value) for name, value in re.findall(r"^(\w\S*) (\S+)$", text, re.M)}


async def _sample(hub, samples):
    process = hub.process
    while True:
        await asyncio.sleep(2)
        if hub.process is not process:
            process = hub.process
            samples.clear()
        with suppress(httpx.TransportError):
            samples.append(await metrics(hub))


async def _come_to_rest(house, life):
    async def idle():
        await asyncio.sleep(0.5)
        now, runs = await metrics(house.hub), house.runs()
        shown = all(runs[token] for token, told in life.told.items() if told == "queued")
        return shown and not now["nodehub_turns_open"] and not now["nodehub_approvals_pending"]

    async def pulses():
        await asyncio.sleep(0.5)
        runs = await history(house.hub, "cron", "pulse")
        return any(run["status"] == "ok" and run["id"] not in before for run in runs)

    before = {run["id"] for run in await history(house.hub, "cron", "pulse")}
    await eventually(pulses)
    await eventually(idle, 120)


async def _resting(house, settle):
    """With the browser running, once idle connections have had `settle` seconds to close."""
    await house.hub.call("browser", action="navigate", url=house.page("/"))
    await asyncio.sleep(settle)
    return await metrics(house.hub)


async def soak(folder, seconds, seed, settle=0):
    async with Household(folder) as house:
        paired, samples = await house.everyone_online(), []
        life, faults = Life(house, seed), Faults(house, seed)
        before = await _resting(house, settle)
        async with asyncio.TaskGroup() as group:
            for actor in life.actors():
                group.create_task(actor)
            sampling = group.create_task(_sample(house.hub, samples))
            await faults.strike(seconds)
            sampling.cancel()
            # On a busy machine, a killed node may be away for most of a short soak.
            await eventually(life.has_done_each_kind, 120)
            life.going = False
        still_paired = await house.everyone_online()
        await _come_to_rest(house, life)
        assert not house.model.refused
        runs = house.runs()
        never_ran = [
            token for token, told in life.told.items() if told == "done" and not runs[token]
        ]
        return Report(
            told=life.told,
            runs=runs,
            doubts=life.doubts,
            faults=faults.done + life.model_faults,
            lost=life.lost + never_ran,
            lost_pairings=set(paired.items()) - set(still_paired.items()),
            tracebacks=re.findall(r"^.*\nTraceback(?:.*\n)+?\S.*", house.hub.output, re.M),
            samples=samples,
            at_rest=(before, await _resting(house, settle)),
        )
