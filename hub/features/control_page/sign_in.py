"""One-time links, and the browsers that signed in with one. Only hashes are stored."""

import hashlib
import secrets
import time
from contextlib import suppress
from typing import Any

from hub.core.store.database import Database, StorageError

LINK_SECONDS = 15 * 60
IDLE_SECONDS = 30 * 86400
_SEEN_STEP = 3600


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class SignIns:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._links: dict[str, float] = {}

    def new_code(self) -> str:
        now = time.time()
        self._links = {digest: end for digest, end in self._links.items() if end > now}
        code = secrets.token_urlsafe(16)
        self._links[_digest(code)] = now + LINK_SECONDS
        return code

    def redeem(self, code: str, label: str) -> str | None:
        """The new browser's token, unless the code is wrong, used or too old."""
        now = time.time()
        if self._links.get(_digest(code), 0) < now:
            return None
        token = secrets.token_urlsafe(32)
        self._db.execute("DELETE FROM browsers WHERE seen < ?", now - IDLE_SECONDS)
        self._db.insert("browsers", token=_digest(token), label=label[:80], created=now, seen=now)
        del self._links[_digest(code)]
        return token

    def browser(self, token: str) -> int | None:
        now = time.time()
        sql = "SELECT id, seen FROM browsers WHERE token = ? AND seen > ?"
        row = self._db.one(sql, _digest(token), now - IDLE_SECONDS)
        if row and now - row["seen"] > _SEEN_STEP:
            # On a full disk the page must still open, to say so.
            with suppress(StorageError):
                self._db.execute("UPDATE browsers SET seen = ? WHERE id = ?", now, row["id"])
        return row["id"] if row else None

    def browsers(self) -> list[dict[str, Any]]:
        sql = "SELECT id, label, created, seen FROM browsers WHERE seen > ? ORDER BY id"
        return [dict(row) for row in self._db.all(sql, time.time() - IDLE_SECONDS)]

    def sign_out(self, browser: int) -> None:
        self._db.execute("DELETE FROM browsers WHERE id = ?", browser)
