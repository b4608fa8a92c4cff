"""What is said about one entity's past: a few lines, the same as numbers, and a chart."""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from tools.home.display import moment
from tools.home.past.series import HOUR
from tools.home.past.steps import Steps
from tools.home.records import Period

NO_RECORDS = "Home Assistant has no records of this period."


class Report(NamedTuple):
    lines: list[str]
    details: dict[str, Any]
    chart: dict[str, Any] | None = None
    """In the form that a canvas takes."""


def chart(
    kind: str, title: str, steps: Steps, values: Sequence[float | None], decimals: int = 2
) -> dict[str, Any]:
    rounded = [None if value is None else _short(round(value, decimals)) for value in values]
    return {"type": kind, "title": title, "labels": steps.labels, "values": rounded}


def _short(number: float) -> float:
    return int(number) if number == int(number) else number


def late_start(first: float, period: Period, zone: tzinfo) -> list[str]:
    """So that a total for part of the period does not pass for that of the whole."""
    if first - period.start > min(HOUR, (period.end - period.start) / 20):
        return [f"The records begin only at {moment(first, zone)}."]
    return []


def iso(timestamp: float, zone: tzinfo = UTC) -> str:
    return datetime.fromtimestamp(timestamp, zone).isoformat(timespec="seconds")
