"""One-time links, and the browsers that signed in with one. Only hashes are stored."""

import hashlib
import secrets
import time
from contextlib import suppress
from typing import Any, NamedTuple

from hub.core.bus.events import Events
from hub.core.policy.revocation import AccessEnded
from hub.core.store.database import Database, StorageError
from hub.core.store.retention import RetentionClock

LINK_SECONDS = 15 * 60
IDLE_SECONDS = 30 * 86400
_SEEN_STEP = 60


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def holder_of(browser: int) -> str:
    return f"browser:{browser}"


class _Link(NamedTuple):
    made_at: float
    made_at_monotonic: float
    made_by: str

    @property
    def expired(self) -> bool:
        # The system's clock can be set back, and the monotonic one stands still during sleep.
        age = max(time.time() - self.made_at, time.monotonic() - self.made_at_monotonic)
        return age > LINK_SECONDS


class SignIns:
    def __init__(self, db: Database, events: Events, retention: RetentionClock) -> None:
        self._db = db
        self._events = events
        self._retention = retention
        self._links: dict[str, _Link] = {}
        events.subscribe(AccessEnded, self._revoke_links)

    def new_code(self, made_by: str = "") -> str:
        self._links = {digest: link for digest, link in self._links.items() if not link.expired}
        code = secrets.token_urlsafe(16)
        self._links[_digest(code)] = _Link(time.time(), time.monotonic(), made_by)
        return code

    def redeem(self, code: str, label: str, address: str, held: str) -> str | None:
        """The browser's token, unless the code is wrong, used or too old.

        One that is signed in keeps the token it `held`, so that one sign-out ends all that it made.
        """
        now, link = time.time(), self._links.get(_digest(code))
        if link is None or link.expired:
            return None
        if self.browser(held) is not None:
            del self._links[_digest(code)]
            return held
        token = secrets.token_urlsafe(32)
        self._db.insert(
            "browsers",
            token=_digest(token),
            label=label[:80],
            address=address,
            created=now,
            seen=now,
        )
        del self._links[_digest(code)]
        return token

    def browser(self, token: str) -> int | None:
        sql = "SELECT id FROM browsers WHERE token = ? AND seen > ?"
        row = self._db.one(sql, _digest(token), self._idle_before())
        return row["id"] if row else None

    def note_use(self, browser: int, address: str) -> None:
        now = time.time()
        sql = "SELECT 1 FROM browsers WHERE id = ? AND address = ? AND seen BETWEEN ? AND ?"
        if not self._db.one(sql, browser, address, now - _SEEN_STEP, now):
            # On a full disk the page must still open, to say so.
            with suppress(StorageError):
                sql = "UPDATE browsers SET seen = ?, address = ? WHERE id = ?"
                self._db.execute(sql, now, address, browser)

    def browsers(self) -> list[dict[str, Any]]:
        sql = "SELECT id, label, address, created, seen FROM browsers WHERE seen > ? ORDER BY id"
        return [dict(row) for row in self._db.all(sql, self._idle_before())]

    def sign_out(self, browser: int) -> None:
        self._db.execute("DELETE FROM browsers WHERE id = ?", browser)
        self._events.publish(AccessEnded(holder_of(browser)))

    def sign_out_idle(self) -> None:
        sql = "SELECT id FROM browsers WHERE seen < ?"
        for row in self._db.all(sql, self._idle_before()):
            self.sign_out(row["id"])

    def _idle_before(self) -> float:
        return self._retention.now() - IDLE_SECONDS

    def _revoke_links(self, ended: AccessEnded) -> None:
        links = self._links.items()
        self._links = {digest: link for digest, link in links if link.made_by != ended.holder}
