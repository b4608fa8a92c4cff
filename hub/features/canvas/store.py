"""The canvases that agents have presented, and the viewers that are looking at them."""

import asyncio
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from hub.core.store.database import Database
from tools.caller import Call, Caller
from tools.contract import ToolError
from tools.events import Topics

MAX_CANVASES_EACH = 50
MAX_SCRIPT_CHARS = 1_000_000
# A viewer this far behind is cut off; it reconnects and is sent the whole state.
MAX_BACKLOG = 100

Update = dict[str, object]
Viewer = asyncio.Queue[Update | None]


@dataclass(frozen=True)
class CanvasChanged:
    name: str
    session: str
    url: str
    visible: bool


@dataclass(frozen=True)
class Canvas:
    token: str
    content_token: str
    """The content's own address, which must not let its script find the viewer's."""
    name: str
    title: str
    site: str
    """The web site that it frames, if any."""
    version: int
    visible: bool
    caller: Caller
    updated_at: float

    @property
    def path(self) -> str:
        return f"/canvas/{self.token}"

    def summary(self) -> dict[str, object]:
        return {
            "name": self.name,
            "title": self.title or self.name,
            "url": self.path,
            "agent": self.caller.agent,
            "session": self.caller.session,
            "visible": self.visible,
            "updatedAt": datetime.fromtimestamp(self.updated_at, UTC).isoformat(timespec="seconds"),
        }


_COLUMNS = "token, content_token, name, title, site, version, visible, caller, updated_at"


def _canvas(row: sqlite3.Row) -> Canvas:
    caller = Caller.model_validate_json(row["caller"])
    return Canvas(**{**dict(row), "caller": caller, "visible": bool(row["visible"])})


def _holder(call: Caller) -> str:
    """Owners share their canvases. A group, whose members get the link, has its own."""
    if call.address.group:
        return f"{call.session}/{call.principal.id}"
    return f"{call.agent}/{'owner' if call.principal.owner else call.principal.id}"


class CanvasStore:
    def __init__(self, db: Database, events: Topics) -> None:
        self._db = db
        self._events = events
        self._viewers: dict[str, set[Viewer]] = {}

    def all(self) -> list[Canvas]:
        rows = self._db.all(f"SELECT {_COLUMNS} FROM canvases ORDER BY updated_at DESC LIMIT 200")
        return [_canvas(row) for row in rows]

    def by_token(self, token: str) -> Canvas | None:
        return self._one("token = ?", token)

    def by_content_token(self, token: str) -> Canvas | None:
        return self._one("content_token = ?", token)

    def named(self, call: Call, name: str) -> Canvas:
        if canvas := self._one("holder = ? AND name = ?", _holder(call), name):
            return canvas
        raise ToolError(f'There is no canvas "{name}" yet. Present some content on it first.')

    def _one(self, condition: str, *values: object) -> Canvas | None:
        row = self._db.one(f"SELECT {_COLUMNS} FROM canvases WHERE {condition}", *values)
        return _canvas(row) if row else None

    def html(self, canvas: Canvas) -> str:
        row = self._db.one("SELECT html FROM canvases WHERE token = ?", canvas.token)
        return row["html"] if row else ""

    def scripts(self, canvas: Canvas) -> list[dict[str, str]]:
        sql = "SELECT id, source FROM canvas_scripts WHERE canvas = ? ORDER BY rowid"
        return [dict(row) for row in self._db.all(sql, canvas.token)]

    def present(
        self, call: Call, name: str, html: str | None, title: str, site: str, node: str | None
    ) -> Canvas:
        with self._db.transaction():
            if html is not None:
                self._replace_content(call, name, html, title, site)
            token = self.named(call, name).token
            self._db.execute(
                "UPDATE canvases SET visible = 1, caller = ?, updated_at = ? WHERE token = ?",
                *(call.caller.model_dump_json(), time.time(), token),
            )
            if node:
                self._db.execute("INSERT OR REPLACE INTO canvas_nodes VALUES (?, ?)", node, token)
            self._db.execute(
                "DELETE FROM canvases WHERE token IN (SELECT token FROM canvases WHERE holder = ? "
                "ORDER BY token = ? DESC, token IN (SELECT canvas FROM canvas_nodes) DESC, "
                "updated_at DESC LIMIT -1 OFFSET ?)",
                *(_holder(call), token, MAX_CANVASES_EACH),
            )
        return self._changed(self.named(call, name))

    def _replace_content(self, call: Call, name: str, html: str, title: str, site: str) -> None:
        [row] = self._db.all(
            "INSERT INTO canvases (token, content_token, holder, name, title, site, html, caller) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (holder, name) DO UPDATE SET "
            "title = excluded.title, site = excluded.site, html = excluded.html, "
            "version = version + 1 RETURNING token",
            *(secrets.token_urlsafe(18), secrets.token_urlsafe(18), _holder(call)),
            *(name, title, site, html, call.caller.model_dump_json()),
        )
        self._db.execute("DELETE FROM canvas_scripts WHERE canvas = ?", row["token"])

    def hide(self, call: Call, name: str, node: str | None) -> tuple[str, ...]:
        if node:
            self._db.execute("DELETE FROM canvas_nodes WHERE node = ?", node)
            return (node,)
        token = self.named(call, name).token
        with self._db.transaction():
            self._db.execute("UPDATE canvases SET visible = 0 WHERE token = ?", token)
            rows = self._db.all("DELETE FROM canvas_nodes WHERE canvas = ? RETURNING node", token)
        self._changed(self.named(call, name))
        return tuple(row["node"] for row in rows)

    def add_script(self, canvas: Canvas, source: str) -> str:
        """Kept, so that a viewer who comes later sees what the script changed."""
        kept = self.scripts(canvas)
        if len(kept) >= 500 or len(source) + sum(len(s["source"]) for s in kept) > MAX_SCRIPT_CHARS:
            raise ToolError("This canvas has had too much script. Present its content afresh.")
        script = {"id": secrets.token_hex(8), "source": source}
        self._db.insert("canvas_scripts", canvas=canvas.token, **script)
        self._broadcast(canvas, {"script": script})
        return script["id"]

    def drop_script(self, script_id: str) -> None:
        self._db.execute("DELETE FROM canvas_scripts WHERE id = ?", script_id)

    def viewers(self, canvas: Canvas) -> int:
        return len(self._viewers.get(canvas.token, ()))

    @contextmanager
    def watch(self, canvas: Canvas) -> Iterator[Viewer]:
        """Gives the state, then each change. None means that the stream should end."""
        viewer: Viewer = asyncio.Queue()
        viewer.put_nowait(self._state(canvas))
        viewers = self._viewers.setdefault(canvas.token, set())
        viewers.add(viewer)
        try:
            yield viewer
        finally:
            viewers.discard(viewer)
            if not viewers:
                self._viewers.pop(canvas.token, None)

    def close(self) -> None:
        for viewers in self._viewers.values():
            for viewer in viewers:
                viewer.put_nowait(None)

    def _state(self, canvas: Canvas) -> Update:
        if not canvas.visible:
            return {"title": canvas.name, "visible": False}
        return {
            "title": canvas.title or canvas.name,
            "visible": True,
            "version": canvas.version,
            "content": f"/canvas-content/{canvas.content_token}",
            "scripts": self.scripts(canvas),
        }

    def _changed(self, canvas: Canvas) -> Canvas:
        self._broadcast(canvas, self._state(canvas))
        session = canvas.caller.session
        self._events.publish(CanvasChanged(canvas.name, session, canvas.path, canvas.visible))
        return canvas

    def _broadcast(self, canvas: Canvas, update: Update) -> None:
        for viewer in self._viewers.get(canvas.token, ()):
            if viewer.qsize() <= MAX_BACKLOG:
                viewer.put_nowait(update if viewer.qsize() < MAX_BACKLOG else None)
