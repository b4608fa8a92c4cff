"""From a message in a loopback Telegram to the hub's answer, and what that channel weighs."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.figure import Measurement
from tests.support.chatting import connected
from tests.support.hubs import HubProcess
from tests.support.model import ScriptedModel
from tests.support.telegram import FakeTelegram

SAMPLES = 50


async def measure():
    with tempfile.TemporaryDirectory() as folder:
        async with ScriptedModel() as model, FakeTelegram() as telegram:
            hub = HubProcess(Path(folder) / "hub", model, telegram.hub_config())
            try:
                await hub.start()
                await connected(hub)
                delays = [await _round_trip(telegram, model, n) for n in range(SAMPLES)]
                memory = psutil.Process(hub.process.pid).memory_info().rss / 2**20
            finally:
                await hub.stop()
                await hub.http.aclose()
    return [
        Measurement(
            "Telegram message to answer, instant model, median", statistics.median(delays), "ms"
        ),
        Measurement("Hub memory with Telegram, after 50 turns", memory, "MiB"),
    ]


async def _round_trip(telegram, model, number):
    model.script(f"answer {number}.")
    asked = time.monotonic()
    await telegram.say(telegram.ann, "question")
    return ((await telegram.hears(f"answer {number}.")).at - asked) * 1000
