"""Keeps Home Assistant's registries and services at hand, and reads again only what changed."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from hub.features.home_assistant import registries
from hub.features.home_assistant.errors import Rejected
from hub.features.home_assistant.registries import Preferences
from tools.home.house import Entity
from tools.home.layout import Layout

EVENTS = {
    "floor_registry_updated": "config/floor_registry/list",
    "area_registry_updated": "config/area_registry/list",
    "label_registry_updated": "config/label_registry/list",
    "device_registry_updated": "config/device_registry/list",
    "entity_registry_updated": "config/entity_registry/list_for_display",
    "core_config_updated": "get_config",
    "service_registered": "get_services",
    "service_removed": "get_services",
}
"""Each event, and the command whose answer it outdates."""
_FLOORS, _AREAS, _LABELS, _DEVICES, _ENTITIES, _CONFIG, _SERVICES = dict.fromkeys(EVENTS.values())
_ENTRIES_AT_ONCE = 500
_IN_EVERY_HOUSE = ("conversation", "sun", "zone")
EXPOSURE_SECONDS = 5
"""No event tells when an entity without a registry entry is exposed, so that is asked again."""

Services = Mapping[str, Mapping[str, Any]]


class Catalogue:
    """Belongs to one connection."""

    def __init__(self, ask: Callable[..., Awaitable[Any]]) -> None:
        self._ask = ask
        self._lock = asyncio.Lock()
        self._outdated = set(EVENTS.values())
        self._edited: set[str] = set()
        self._answers: dict[str, Any] = {}
        self._registered: dict[str, Preferences] = {}
        self._unregistered: dict[str, Preferences] = {}
        self._exposure_due = 0.0
        self._layout: Layout | None = None
        self._follows_exposure = True

    def note(self, event: str, data: Mapping[str, Any]) -> None:
        self._outdated.add(EVENTS[event])
        if EVENTS[event] == _ENTITIES:
            self._edited.add(data.get("entity_id", ""))

    async def read(
        self, entities: Mapping[str, Entity], *, follows_exposure: bool
    ) -> tuple[Layout, Services]:
        """A caller that gives up leaves what has been read so far to the next."""
        async with self._lock:
            for command in sorted(self._outdated):
                await self._refresh(command)
            if self._layout is None:
                await self._read_registered()
            if time.monotonic() >= self._exposure_due:
                await self._read_unregistered(entities)
            if self._layout is None or follows_exposure != self._follows_exposure:
                self._layout = await asyncio.to_thread(self._arrange, follows_exposure)
                self._follows_exposure = follows_exposure
            return self._layout, self._answers[_SERVICES]

    async def _refresh(self, command: str) -> None:
        self._outdated.discard(command)  # First, so that a change during the read counts.
        try:
            is_optional = command in (_FLOORS, _LABELS, _CONFIG)
            answer = await (self._if_known(command) if is_optional else self._ask(command))
        except BaseException:
            self._outdated.add(command)
            raise
        if command == _SERVICES:
            answer = registries.services(answer)
        elif command == _DEVICES:
            answer = registries.devices(answer)
        if command != _SERVICES:
            self._layout = None
        self._answers[command] = answer

    async def _if_known(self, command: str, **fields: Any) -> Any:
        """None if this Home Assistant is too old for it, or the token's user may not ask."""
        try:
            return await self._ask(command, **fields)
        except Rejected:
            return None

    async def _read_registered(self) -> None:
        """Aliases and exposure are only in the full entries, which are large."""
        ids = {entry["ei"] for entry in self._answers[_ENTITIES]["entities"]}
        kept, self._edited = ids - self._edited, set()
        self._registered = {key: each for key, each in self._registered.items() if key in kept}
        missing = sorted(ids - self._registered.keys())
        for start in range(0, len(missing), _ENTRIES_AT_ONCE):
            some = missing[start : start + _ENTRIES_AT_ONCE]
            found = await self._if_known("config/entity_registry/get_entries", entity_ids=some)
            for key in some:
                self._registered[key] = Preferences.from_entry((found or {}).get(key) or {})

    async def _read_unregistered(self, entities: Mapping[str, Entity]) -> None:
        others = [entity for key, entity in entities.items() if key not in self._registered]
        others = [entity for entity in others if entity.kind not in _IN_EVERY_HOUSE]
        answer = await self._if_known("homeassistant/expose_entity/list") if others else None
        listed = (answer or {}).get("exposed_entities", {})
        exposed = {key for key, to in listed.items() if to.get("conversation")}
        # Without Assist, nothing is on the list and yet nobody has withheld anything.
        found = {e.id: Preferences((), e.device_class, e.id in exposed) for e in others if exposed}
        if found != self._unregistered:
            self._unregistered, self._layout = found, None
        self._exposure_due = time.monotonic() + EXPOSURE_SECONDS

    def _arrange(self, follows_exposure: bool) -> Layout:
        answers = self._answers
        return registries.arrange(
            floors=answers[_FLOORS] or [],
            areas=answers[_AREAS],
            labels=answers[_LABELS] or [],
            devices=answers[_DEVICES],
            entities=answers[_ENTITIES],
            preferences=self._unregistered | self._registered,
            config=answers[_CONFIG] or {},
            follows_exposure=follows_exposure,
        )
