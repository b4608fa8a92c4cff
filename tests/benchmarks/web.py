"""The time of a browser screenshot through /tools/invoke, once Chromium is running."""

import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.figure import Measurement
from tests.support.hubs import LocalHub
from tests.support.model import ScriptedModel
from tests.support.web import ALLOWED
from tests.support.website import serve_site


async def measure() -> list[Measurement]:
    with tempfile.TemporaryDirectory() as folder, serve_site() as site:
        hub = LocalHub(Path(folder), ScriptedModel(), ALLOWED)

        async def timed(tool, **args):
            started = time.perf_counter()
            reply = await hub.call(tool, **args)
            assert reply.ok, reply.text
            return (time.perf_counter() - started) * 1000

        await hub.start()
        try:
            cold = await timed("browser", action="open", url=site.url("/jobs"))
            shots = [await timed("browser", action="screenshot") for _ in range(21)]
            reads = [await timed("fetch", url=site.url("/article")) for _ in range(21)]
        finally:
            await hub.http.aclose()
            await hub.stop()
    return [
        Measurement("Browser: first page, with Chromium's start", cold, "ms"),
        Measurement(
            "Browser: warm screenshot and snapshot, median",
            statistics.median(shots),
            "ms",
            at_most=300,
        ),
        Measurement("Fetch: a local article, median", statistics.median(reads), "ms"),
    ]
