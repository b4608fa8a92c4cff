"""The links to canvases. Each chat, browser and node has its own, so that each can end alone."""

import secrets
import sqlite3
from dataclasses import dataclass

from hub.core.store.database import Database
from tools.caller import Caller

# A job may run in a new session each time, and each session gets a link.
MAX_CHAT_LINKS_EACH = 200


@dataclass(frozen=True)
class Link:
    token: str
    content_token: str
    """The content's own address, which must not let its script find the viewer's."""
    canvas: str
    holder: str
    session: str
    caller: Caller | None
    """Who was given it in a chat. A browser's or a node's link has none."""

    @property
    def path(self) -> str:
        return f"/canvas/{self.token}"

    @property
    def shared_with_nodes(self) -> bool:
        """Whether an earlier release made it, which gave the one link to everybody."""
        return self.token == self.canvas


def node_holder(node_id: str) -> str:
    return f"node:{node_id}"


def _link(row: sqlite3.Row) -> Link:
    caller = Caller.model_validate_json(row["caller"]) if row["caller"] else None
    return Link(**{**dict(row), "caller": caller})


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Link]:
        return [_link(row) for row in self._db.all("SELECT * FROM canvas_links")]

    def by_token(self, token: str) -> Link | None:
        return self._one("token = ?", token)

    def by_content_token(self, token: str) -> Link | None:
        return self._one("content_token = ?", token)

    def find(self, canvas: str, holder: str, session: str = "") -> Link | None:
        return self._one("canvas = ? AND holder = ? AND session = ?", canvas, holder, session)

    def for_screen(self, canvas: str, holder: str) -> Link:
        return self.find(canvas, holder) or self._write(canvas, holder, "", None)

    def for_chat(self, canvas: str, caller: Caller) -> Link:
        link = self._write(canvas, caller.principal.holder, caller.session, caller)
        # The first link stays, since it is the one most likely to be in use on some wall.
        self._db.execute(
            "DELETE FROM canvas_links WHERE token IN (SELECT token FROM canvas_links "
            "WHERE canvas = ?1 AND caller NOTNULL AND token != ?2 "
            "AND rowid > (SELECT min(rowid) FROM canvas_links WHERE canvas = ?1) "
            "ORDER BY json_array_length(caller, '$.principal.via'), rowid DESC LIMIT -1 OFFSET ?3)",
            *(canvas, link.token, MAX_CHAT_LINKS_EACH),
        )
        return link

    def end(self, link: Link) -> None:
        self._db.execute("DELETE FROM canvas_links WHERE token = ?", link.token)

    def _write(self, canvas: str, holder: str, session: str, caller: Caller | None) -> Link:
        [row] = self._db.all(
            "INSERT INTO canvas_links VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (canvas, holder, session) DO UPDATE SET caller = excluded.caller "
            "RETURNING *",
            *(secrets.token_urlsafe(18), secrets.token_urlsafe(18), canvas, holder, session),
            caller.model_dump_json() if caller else None,
        )
        return _link(row)

    def _one(self, condition: str, *values: object) -> Link | None:
        row = self._db.one(f"SELECT * FROM canvas_links WHERE {condition}", *values)
        return _link(row) if row else None
