"""How each part of the hub is doing, for /status, the page and the start-up text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Health:
    name: str
    ok: bool
    summary: str
    """One line. If something is wrong, it says what to do."""


class HubStatus:
    def __init__(self) -> None:
        self.greetings: list[Callable[[], str]] = []
        """Each gives text to print once the hub is ready."""
        self._sources: list[Callable[[], Iterable[Health]]] = []

    def add(self, source: Callable[[], Iterable[Health]]) -> None:
        self._sources.append(source)

    def report(self) -> list[Health]:
        return [health for source in self._sources for health in source()]
