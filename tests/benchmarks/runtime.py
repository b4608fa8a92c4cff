"""What a command costs, in and out of the sandbox, and what a gigabyte of output costs."""

import asyncio
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.figure import Measurement
from tests.support.hubs import HubProcess
from tests.support.model import ScriptedModel

FLOOD = "yes 'a line of output, 一行输出' | head -c 1000000000"


async def measure() -> list[Measurement]:
    with tempfile.TemporaryDirectory() as name:
        hub = HubProcess(Path(name) / "hub", ScriptedModel(), {})
        try:
            await hub.start()
            await _until_idle(psutil.Process(hub.process.pid))
            figures = [Measurement("exec over HTTP, judged and run", await _median_ms(hub), "ms")]
            if shutil.which("bwrap"):
                sandboxed = await _median_ms(hub, host="sandbox")
                figures.append(Measurement("The same in bubblewrap", sandboxed, "ms"))
            return figures + await _flood(hub)
        finally:
            await hub.http.aclose()
            await hub.stop()


async def _until_idle(process):
    """The hub loads its model's SDK after it is ready."""
    while await asyncio.to_thread(process.cpu_percent, 2) > 2:
        pass


async def _median_ms(hub, **args):
    samples = []
    for _ in range(50):
        began = time.perf_counter()
        reply = await hub.call("exec", command="ls -l 2>&1 | head -5", **args)
        samples.append((time.perf_counter() - began) * 1000)
        assert reply.details["exitCode"] == 0
    return statistics.median(samples)


async def _flood(hub):
    process = psutil.Process(hub.process.pid)
    before = peak = process.memory_info().rss
    began = time.perf_counter()
    running = asyncio.create_task(hub.call("exec", command=FLOOD, yieldMs=110_000))
    while not running.done():
        peak = max(peak, process.memory_info().rss)
        await asyncio.sleep(0.02)
    assert running.result().details["exitCode"] == 0
    return [
        Measurement(
            "Hub memory added by 1 GB of output", (peak - before) / 2**20, "MiB", at_most=20
        ),
        Measurement("Time to take in 1 GB of output", time.perf_counter() - began, "s"),
    ]
