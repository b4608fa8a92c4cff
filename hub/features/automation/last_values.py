"""The last value of each MQTT field that a rule watches with `changed`."""

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from hub.core.store.database import Database, StorageError
from node_client.mqtt import matches
from tools.automation.spec import WHOLE_PAYLOAD

MAX_KEPT = 5000
"""A filter with # would otherwise let any publisher fill the database."""
LONGEST_KEPT = 200
_PREFIX = "rules_field:"
_MISSING = object()


class Change(NamedTuple):
    before: Any
    """None for the first value that is seen."""
    after: Any


class LastValues:
    """Stored, so that a restart does not make the next message look like news."""

    def __init__(self, db: Database) -> None:
        self._db = db
        rows = db.all("SELECT key, value FROM facts WHERE key GLOB ?", _PREFIX + "*")
        self._values: dict[tuple[str, str], Any] = {
            tuple(json.loads(row["key"].removeprefix(_PREFIX))): json.loads(row["value"])
            for row in rows
        }

    def note(self, topic: str, field: str, payload: Any) -> Change | None:
        """None if the field is as it was, or the message does not have it."""
        value = _field_of(payload, field)
        if value is _MISSING:
            return None
        key, kept = (topic, field), _shortened(value)
        before = self._values.pop(key, _MISSING)
        self._values[key] = kept
        if before == kept and isinstance(before, bool) == isinstance(kept, bool):
            return None
        with suppress(StorageError):  # The rule still has to hear of it.
            self._db.put(_stored_key(key), kept)
        if len(self._values) > MAX_KEPT:
            self._forget(next(iter(self._values)))
        return Change(None if before is _MISSING else before, value)

    def keep_only(self, watched: Collection[tuple[str, str]]) -> None:
        """Takes filters with their fields. A value that nothing follows would go stale."""
        for topic, field in list(self._values):
            is_watched = (topic, field) in watched or any(
                field == name and matches(wanted, topic) for wanted, name in watched
            )
            if not is_watched:
                self._forget((topic, field))

    def _forget(self, key: tuple[str, str]) -> None:
        del self._values[key]
        with suppress(StorageError):
            self._db.execute("DELETE FROM facts WHERE key = ?", _stored_key(key))


def _stored_key(key: tuple[str, str]) -> str:
    return _PREFIX + json.dumps(key)


def _field_of(payload: Any, field: str) -> Any:
    if isinstance(payload, dict) and field in payload:
        return payload[field]
    if field == WHOLE_PAYLOAD:
        return payload
    for name in field.removeprefix(f"{WHOLE_PAYLOAD}.").split("."):
        if isinstance(payload, list):
            payload = {str(index): item for index, item in enumerate(payload)}
        if not (isinstance(payload, dict) and name in payload):
            return _MISSING
        payload = payload[name]
    return payload


def _shortened(value: Any) -> Any:
    text = json.dumps(value, sort_keys=True)
    return value if len(text) <= LONGEST_KEPT else hashlib.sha256(text.encode()).hexdigest()
