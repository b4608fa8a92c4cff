"""Fifteen minutes of faults: what was lost or repeated, and whether the hub stays flat."""

import os
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.figure import Measurement
from tests.soak.run import soak

SECONDS = float(os.environ.get("NODEHUB_SOAK_SECONDS", 900))
SEED = int(os.environ.get("NODEHUB_SOAK_SEED", 1))
# The metric, its unit and scale, and how much it may rise through chance alone.
WATCHED = {
    "memory": ("process_resident_memory_bytes", "MiB", 2**20, 5),
    "tasks": ("nodehub_tasks", "tasks", 1, 30),
    "open files": ("process_open_fds", "files", 1, 15),
}


def growth(samples):
    """From the second quarter of the last hub's life, when all is loaded, to the fourth."""
    quarter = len(samples) // 4
    for name, (metric, unit, scale, most) in WATCHED.items():
        early, late = (
            statistics.median(sample[metric] for sample in part) / scale
            for part in (samples[quarter : 2 * quarter], samples[-quarter:])
        )
        yield Measurement(f"Soak: rise in {name}, from {early:.0f}", late - early, unit, most)


def left_over(before, after):
    """At rest there is no noise to hide one leak for each fault."""
    for name in ("tasks", "open files"):
        metric, unit, *_ = WATCHED[name]
        rise = after[metric] - before[metric]
        yield Measurement(f"Soak: rise in {name} at rest, from {before[metric]:.0f}", rise, unit, 5)


async def measure():
    with tempfile.TemporaryDirectory() as name:
        report = await soak(Path(name), SECONDS, SEED, settle=30)
    kinds = Counter(token.partition("_")[0] for token in report.told)
    events, hooks = kinds.pop("sensor"), kinds.pop("hook")
    return [
        Measurement("Soak: chat messages", kinds.total(), ""),
        Measurement("Soak: hook calls", hooks, ""),
        Measurement("Soak: MQTT events", events, ""),
        *(
            Measurement(f"Soak: faults, {fault}", count, "")
            for fault, count in report.faults.items()
        ),
        *(
            Measurement(f"Soak: told {doubt!r}", count, "")
            for doubt, count in report.doubts.items()
        ),
        Measurement("Soak: actions that ran", len(report.runs), ""),
        Measurement("Soak: actions that ran twice", len(report.repeated), "", at_most=0),
        Measurement("Soak: messages, jobs and approvals lost", len(report.lost), "", at_most=0),
        Measurement("Soak: pairings lost", len(report.lost_pairings), "", at_most=0),
        Measurement("Soak: tracebacks in the log", len(report.tracebacks), "", at_most=0),
        *growth(report.samples),
        *left_over(*report.at_rest),
    ]
