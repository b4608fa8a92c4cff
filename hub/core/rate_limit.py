"""A limit on how often each of many parties may do something."""

import time
from collections import OrderedDict

# Strangers choose the keys, so the table must not grow without end.
_MOST_KEYS = 10_000


class RateLimit:
    """Each key has `count` tries, which come back evenly over `seconds`."""

    def __init__(self, count: float, seconds: float) -> None:
        self._count = count
        self._rate = count / seconds
        self._left: OrderedDict[object, tuple[float, float]] = OrderedDict()

    def is_spent(self, key: object = None) -> bool:
        return self._tries(key) < 1

    def allow(self, key: object = None) -> bool:
        """Use one try, if there is one."""
        tries = self._tries(key)
        if tries < 1:
            return False
        self._left[key] = (tries - 1, time.monotonic())
        self._left.move_to_end(key)
        if len(self._left) > _MOST_KEYS:
            self._left.popitem(last=False)
        return True

    def _tries(self, key: object) -> float:
        tries, then = self._left.get(key, (self._count, time.monotonic()))
        return min(self._count, tries + (time.monotonic() - then) * self._rate)
