"""A small store of recent answers."""

import time
from collections.abc import Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Cache(Generic[V]):
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries: dict[Hashable, tuple[float, V]] = {}

    def get(self, key: Hashable, minutes: float) -> V | None:
        entry = self._entries.get(key)
        return entry[1] if entry and time.monotonic() - entry[0] < minutes * 60 else None

    def put(self, key: Hashable, value: V) -> None:
        self._entries.pop(key, None)
        self._entries[key] = (time.monotonic(), value)
        if len(self._entries) > self._capacity:
            del self._entries[next(iter(self._entries))]
