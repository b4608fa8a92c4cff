"""Which node a tool call meant. Names can change while the call waits for an owner."""

import time

from hub.core.config.settings import Settings
from hub.core.store.database import Database

SPARE_SECONDS = 3600


class CallTargets:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = settings

    def recall(self, call_id: str) -> tuple[str, str] | None:
        """The node's id, and the name that it had then."""
        row = self._db.one("SELECT node, name FROM node_choices WHERE call = ?", call_id)
        return (row["node"], row["name"]) if row else None

    def remember(self, call_id: str, node_id: str, name: str) -> None:
        until = time.time() + self._settings.current.approvals.expire_minutes * 60 + SPARE_SECONDS
        self._db.insert("node_choices", call=call_id, node=node_id, name=name, expires=until)

    def prune(self) -> None:
        self._db.execute("DELETE FROM node_choices WHERE expires < ?", time.time())
