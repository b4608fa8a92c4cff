"""Keeps one MQTT message from arriving twice through two subscriptions."""

from collections.abc import Iterable
from itertools import zip_longest

from node_client.mqtt import matches


def disjoint(filters: Iterable[str]) -> set[str]:
    """Filters that cover the given ones without overlap; brokers may deliver once per match."""
    given = set(filters)
    wild = {each for each in given if "+" in each or "#" in each}
    kept: set[str] = set()
    pending = sorted(wild)
    while pending:
        candidate = pending.pop()
        for other in kept:
            if merged := _merge(candidate, other):
                kept.remove(other)
                pending.append(merged)
                break
        else:
            kept.add(candidate)
    return kept | {topic for topic in given - wild if not any(matches(f, topic) for f in kept)}


def _merge(first: str, second: str) -> str | None:
    """The narrowest filter that covers both, or None if no topic matches both."""
    if first.startswith("$") != second.startswith("$"):
        return None
    levels: list[str] = []
    for left, right in zip_longest(first.split("/"), second.split("/")):
        if "#" in (left, right):
            return "/".join([*levels, "#"])
        if left is None or right is None or (left != right and "+" not in (left, right)):
            return None
        levels.append(left if left == right else "+")
    return "/".join(levels)
