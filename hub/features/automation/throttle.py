"""What keeps rules from running too often: cooldowns, an hourly cap, and a check for loops."""

import time
from collections import OrderedDict, defaultdict, deque

from hub.features.automation.store import Store
from tools.automation.spec import Automation
from tools.caller import Principal
from tools.home.house import ChangeRequested

MAX_CHAIN = 8
"""Runs in a row, each set off by what the one before did."""
ECHO_SECONDS = 10
"""An event this soon after a run touched its subject counts as that run's doing."""
MAX_TRACES = 5000
RUNS_PER_HOUR = 1200
TURNS_PER_HOUR = 60


class Throttle:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._traces: OrderedDict[tuple[str, str], tuple[int, float]] = OrderedDict()
        self._starts: defaultdict[str, deque[float]] = defaultdict(deque)
        self.depths: dict[str, int] = {}
        """By tag, the place in its chain of each automation's latest run."""

    def depth_after(self, by: Principal) -> int:
        return max((self.depths[tag] + 1 for tag in by.via if tag in self.depths), default=0)

    def touched(self, touch: ChangeRequested) -> None:
        key = (touch.source, touch.subject)
        self._traces.pop(key, None)
        if depth := self.depth_after(touch.by):
            self._traces[key] = (depth, time.monotonic() + ECHO_SECONDS)
            if len(self._traces) > MAX_TRACES:
                self._traces.popitem(last=False)

    def depth_of(self, source: str, subject: str) -> int:
        """Each touch explains one event, so what follows it starts a chain of its own."""
        depth, until = self._traces.pop((source, subject), (0, 0.0))
        return depth if time.monotonic() < until else 0

    def is_cooling(self, item: Automation) -> bool:
        if not (item.rule and item.rule.cooldown):
            return False
        if item.id not in self._starts:
            runs = self._store.history(item, 50)
            started = [
                run.started for run in runs if run.cause == "event" and run.status != "skipped"
            ]
            self._starts[item.id].extend(started[:1])
        starts = self._starts[item.id]
        return bool(starts) and 0 <= time.time() - starts[-1] < item.rule.cooldown

    def hourly_cap(self, item: Automation) -> int:
        usual = TURNS_PER_HOUR if item.action.prompt else RUNS_PER_HOUR
        return (item.rule and item.rule.max_per_hour) or usual

    def admit(self, item: Automation) -> bool:
        """Counts a run, unless the rule is over its hourly cap."""
        starts, now = self._starts[item.id], time.time()
        while starts and starts[-1] > now:  # The clock was set back.
            starts.pop()
        while starts and starts[0] < now - 3600:
            starts.popleft()
        if len(starts) >= self.hourly_cap(item):
            return False
        starts.append(now)
        return True

    def forget(self, item: Automation) -> None:
        self._starts.pop(item.id, None)
        self.depths.pop(item.tag, None)
