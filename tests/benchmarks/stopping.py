"""How often anything more of a command runs after Stop, on a busy machine."""

import asyncio
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from tests.benchmarks.figure import Measurement
from tests.support.hubs import HubProcess
from tests.support.model import ScriptedModel
from tests.support.programs import eventually
from tests.support.runtime import FULL
from tests.support.stopping import LINES

TRIES = 500


async def measure() -> list[Measurement]:
    with tempfile.TemporaryDirectory() as name, _busy_machine():
        hub = HubProcess(Path(name) / "hub", ScriptedModel(), {"tools": FULL})
        try:
            await hub.start()
            lines = islice(cycle(LINES.values()), TRIES)
            tries = [await _stop(hub, line, f"try{n}") for n, line in enumerate(lines)]
        finally:
            await hub.http.aclose()
            await hub.stop()
    went_on, took = zip(*tries, strict=True)
    return [
        Measurement(f"Stops of {TRIES} after which more ran", sum(went_on), "times", at_most=0),
        Measurement("From Stop until every process has ended", statistics.median(took), "ms"),
    ]


@contextmanager
def _busy_machine():
    """Gives work to each core that has none."""
    with ExitStack() as stack:
        for _ in range(os.cpu_count() - int(os.getloadavg()[0])):
            spinner = stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            stack.callback(spinner.kill)
        yield


async def _stop(hub, line, name):
    folder = (hub.workspace / name).resolve()
    folder.mkdir(parents=True)
    turn = asyncio.create_task(hub.chat(f"/run cd {name}; {line}", session=name))
    await eventually((folder / "ready").exists)
    began = time.perf_counter()
    await hub.chat("/stop", session=name)
    await turn
    await eventually(lambda: not _in_use(folder))
    return (folder / "ran").exists(), (time.perf_counter() - began) * 1000


def _in_use(folder):
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(folder):
                return True
    return False
