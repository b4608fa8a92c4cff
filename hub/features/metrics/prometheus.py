"""Figures for Prometheus. Counting is plain arithmetic; its library loads at the first scrape."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from hub.core.agent.events import TurnEnded
from hub.core.bus.events import Events
from hub.core.dispatch.outcome import CallEnded, WorkEnded
from hub.core.providers.budget import UsageRecorded

Samples = Mapping[tuple[str, ...], float]


@dataclass(frozen=True)
class Metric:
    kind: Literal["counter", "gauge"]
    name: str
    help: str
    labels: tuple[str, ...]
    samples: Samples


class Counts:
    """What has happened since the hub started."""

    def __init__(self, events: Events, known_tool: Callable[[str], bool]) -> None:
        self._known_tool = known_tool
        self._calls: Counter[tuple[str, ...]] = Counter()
        self._turns: Counter[tuple[str, ...]] = Counter()
        self._tokens: Counter[tuple[str, ...]] = Counter()
        self._cost: defaultdict[tuple[str, ...], float] = defaultdict(float)
        events.subscribe(CallEnded, self._call_ended)
        events.subscribe(WorkEnded, lambda ended: self._count_call(ended.tool, ended.state))
        events.subscribe(TurnEnded, self._turn_ended)
        events.subscribe(UsageRecorded, self._spent)

    def figures(self) -> Iterator[Metric]:
        counter, model = partial(Metric, "counter"), ("agent", "model")
        yield counter("tool_calls", "Tool calls that ended.", ("tool", "status"), dict(self._calls))
        yield counter("turns", "Turns that ended.", ("agent", "status"), dict(self._turns))
        yield counter("model_tokens", "Tokens used.", (*model, "direction"), dict(self._tokens))
        yield counter("model_cost_dollars", "What they cost.", model, dict(self._cost))

    def _call_ended(self, ended: CallEnded) -> None:
        if ended.outcome.status != "running":  # That one is counted when its work ends.
            self._count_call(ended.tool, ended.outcome.status)

    def _count_call(self, tool: str, status: str) -> None:
        # A model can make up any number of names, and each would be a series of its own.
        self._calls[tool if self._known_tool(tool) else "unknown", status] += 1

    def _turn_ended(self, ended: TurnEnded) -> None:
        self._turns[ended.caller.agent, ended.ending.status] += 1

    def _spent(self, usage: UsageRecorded) -> None:
        self._tokens[usage.agent, usage.model, "input"] += usage.spent.input
        self._tokens[usage.agent, usage.model, "output"] += usage.spent.output
        self._cost[usage.agent, usage.model] += usage.spent.cost


def exposition(figures: list[Metric]) -> bytes:
    """Prometheus' text format, with the usual figures about the process. Blocks."""
    from prometheus_client import REGISTRY, generate_latest
    from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

    class Snapshot:
        def collect(self) -> Iterator[Metric]:
            yield from REGISTRY.collect()
            for figure in figures:
                kind = CounterMetricFamily if figure.kind == "counter" else GaugeMetricFamily
                family = kind(f"nodehub_{figure.name}", figure.help, labels=figure.labels)
                for labels, value in figure.samples.items():
                    family.add_metric(labels, value)
                yield family

    return generate_latest(Snapshot())
