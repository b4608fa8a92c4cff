"""The config while it is being carried over, and the account of what happened to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from hub.core.errors import HubError

Place = tuple[str | int, ...]


@dataclass
class Report:
    imported: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    tightened: list[str] = field(default_factory=list)
    next_steps: list[str] = field(default_factory=list)


def spell(place: Place) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in place).lstrip(".")


def walk(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    yield place, value
    if isinstance(value, dict | list):
        for step, inner in list(value.items() if isinstance(value, dict) else enumerate(value)):
            yield from walk(inner, (*place, step))


@dataclass
class ConfigDraft:
    data: dict[str, Any]
    report: Report

    def get(self, *place: str | int) -> Any:
        value: Any = self.data
        for step in place:
            if isinstance(value, list) and isinstance(step, int) and step < len(value):
                value = value[step]
            else:
                value = value.get(step) if isinstance(value, dict) else None
        return value

    def section(self, *place: str | int) -> dict[str, Any]:
        """Empty where there is no object."""
        value = self.get(*place)
        return value if isinstance(value, dict) else {}

    def put(self, place: Place, value: Any) -> None:
        parent: Any = self.data
        for depth, step in enumerate(place[:-1], 1):
            if isinstance(step, str) and parent.get(step) is None:
                parent[step] = {}
            parent = parent[step]
            if isinstance(place[depth], str) and not isinstance(parent, dict):
                raise HubError(f"{spell(place[:depth])} must be an object in {{ braces }}.")
        parent[place[-1]] = value

    def names(self, *place: str | int) -> list[str]:
        """Empty where nothing is set."""
        value = self.get(*place) or []
        if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            raise HubError(f'{spell(place)} must be a list of names, like ["a", "b"].')
        return value

    def take(self, *place: str | int) -> Any:
        value, parent = self.get(*place), self.get(*place[:-1])
        if isinstance(parent, dict):
            parent.pop(place[-1], None)
        elif isinstance(parent, list) and isinstance(place[-1], int):
            del parent[place[-1]]
        return value

    def leave_out(self, place: Place, why: str) -> Any:
        self.report.left_out.append(f"{spell(place)}: {why}")
        return self.take(*place)

    def tighten(self, place: Place, value: str | bool, because: str) -> None:
        if self.get(*place) != value:
            self.put(place, value)
            self.report.tightened.append(f"{spell(place)} is {str(value).lower()}, as {because}")

    def deny(self, block: Place, tools: Iterable[str], because: str) -> None:
        denied = self.names(*block, "deny")
        if added := [tool for tool in tools if tool not in denied]:
            self.put((*block, "deny"), [*denied, *added])
            self.report.tightened.append(f"{spell(block)} denies {', '.join(added)}, as {because}")

    def agents(self) -> dict[str, Place]:
        """Each agent's id and its entry's place."""
        found: dict[str, Place] = {
            name: ("agents", "entries", name) for name in self.section("agents", "entries")
        }
        listed = self.get("agents", "list")
        for index in range(len(listed) if isinstance(listed, list) else 0):
            found[str(self.get("agents", "list", index, "id"))] = ("agents", "list", index)
        return found
