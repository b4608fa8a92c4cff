"""Finds entities by what people call them."""

import re
from collections.abc import Iterable

from tools import phrases
from tools.contract import ToolError
from tools.home.house import Entity, Snapshot
from tools.suggestions import nearest

_MOST_AREAS = 40
_FILLER = frozenset({"the", "in", "my", "all", "的"})


def words(text: str) -> tuple[str, ...]:
    return tuple(word for word in phrases.words(text[:1000]) if word not in _FILLER)


def named(query: str, entities: Iterable[Entity], house: Snapshot) -> list[Entity]:
    """The entities that are called exactly that, or else those that have all of its words."""
    candidates = list(entities)
    if exact := [entity for entity in candidates if entity.id == query.strip().lower()]:
        return exact
    wanted = words(query)
    if not wanted:
        return []
    found = []
    for entity in candidates:
        area = house.areas.get(entity.id, "")
        known = " " + " ".join(words(f"{entity.id} {entity.name} {area} {entity.device_class}"))
        if all(f" {word}" in known for word in wanted):
            found.append(entity)
    return sorted(found, key=lambda entity: (words(entity.name) != wanted, entity.id))


def in_area(area: str, entities: Iterable[Entity], house: Snapshot) -> list[Entity]:
    names, entities = sorted(set(house.areas.values())), list(entities)
    wanted = words(area)
    chosen = [name for name in names if words(name) == wanted]
    chosen = chosen or [name for name in names if wanted and set(wanted) <= set(words(name))]
    if len(chosen) != 1:
        # Only rooms with something that this caller could use.
        usable = sorted({house.areas[e.id] for e in entities if e.id in house.areas})
        near = [] if chosen else nearest(area, usable)
        known = ", ".join((chosen or usable)[:_MOST_AREAS]) or "none yet"
        raise ToolError(
            f"{area!r} does not name one area. Areas: {known}.",
            "no_such_entity",
            meant=(area, near[0]) if near else None,
        )
    return [entity for entity in entities if house.areas.get(entity.id) == chosen[0]]


def of_kind(kind: str, entities: Iterable[Entity]) -> list[Entity]:
    wanted = words(kind)
    return [each for each in entities if wanted in (words(each.kind), words(each.device_class))]


def the_one(query: str, entities: Iterable[Entity], house: Snapshot) -> Entity:
    """Never guesses between several, since the caller is about to act on it."""
    candidates = list(entities)
    found = named(query, candidates, house)
    if re.fullmatch(r"[a-z_]+\.\w+", query):
        found = [entity for entity in found if entity.id == query]
    found = [entity for entity in found if words(entity.name) == words(query)] or found
    if len(found) == 1:
        return found[0]
    if found:
        listed = ", ".join(f"{entity.id} ({entity.name})" for entity in found[:10])
        raise ToolError(f"{query!r} fits several entities: {listed}. Give an id.", "ambiguous")
    ids = {name: entity.id for entity in candidates for name in (entity.name, entity.id)}
    close = list(dict.fromkeys(ids[name] for name in nearest(query, ids, 6)))[:3]
    advice = f"Did you mean {', '.join(close)}?" if close else "Look it up with home_states."
    raise ToolError(
        f"Home Assistant has no entity {query!r} for this. {advice}",
        "no_such_entity",
        meant=(query, close[0]) if close else None,
    )
