"""Conversations and their transcripts, in the hub's own schema."""

import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from hub.core.store.database import Database
from tools.caller import Caller, Record
from tools.contract import File, State


class ToolCall(Record):
    key: str
    """The dispatcher's id for the call, by which it runs at most once."""
    id: str
    """The model's own id for it."""
    name: str
    arguments: dict[str, Any]
    problem: str | None = None
    """Why the arguments could not be read."""


class ReplyPart(Record):
    """A piece of a reply as its provider sent it, and wants it back."""

    kind: Literal["thinking", "text", "call"]
    text: str = ""
    call: str | None = None
    """Which call this is: its key once stored, and before that the model's id for it."""
    id: str | None = None
    signature: str | None = None
    details: dict[str, Any] | None = None


class Message(Record):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    files: tuple[File, ...] = ()
    seen: str = ""
    """What the image model saw in `files`, for a model that cannot see."""
    situation: str = ""
    """A note from the hub about the moment of a user's message, sent to the model with it."""
    situation_for: str = ""
    """The principal that `situation` was written for."""
    calls: tuple[ToolCall, ...] = ()
    parts: tuple[ReplyPart, ...] = ()
    """The reply in its own order. It is empty if `text` and `calls` say it all."""
    model: str | None = None
    provider: str | None = None
    """The real name of the provider that `parts` came from, whatever the config calls it."""
    api: str | None = None
    answers: str | None = None
    """The key of the call whose result this is."""
    failed: bool = False
    """Whether the call gave an error in place of a result."""
    state: State | None = None
    """What had become of the call when it answered. Earlier releases did not store it."""

    @property
    def thoughts(self) -> list[ReplyPart]:
        return [part for part in self.parts if part.kind == "thinking"]


@dataclass(frozen=True)
class Entry:
    id: int
    turn: int
    at: float
    message: Message


@dataclass(frozen=True)
class Session:
    key: str
    agent: str
    caller: Caller
    """Who last wrote in it, and from where."""
    title: str
    model: str | None
    summary: str
    context_after: int
    created: float
    updated: float


class Sessions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def touch(self, caller: Caller, title: str = "") -> None:
        """Create the caller's session, or note that it was just used.

        A job or another agent that writes in a session does not thereby make it theirs.
        """
        now = time.time()
        self._db.execute(
            "INSERT INTO sessions (key, agent, caller, title, created, updated)"
            " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET"
            " caller = iif(?, caller, excluded.caller),"
            " updated = excluded.updated, title = iif(title = '', excluded.title, title)",
            *(caller.session, caller.agent, caller.model_dump_json(), title[:80], now, now),
            bool(caller.principal.via),
        )

    def get(self, key: str) -> Session | None:
        row = self._db.one("SELECT * FROM sessions WHERE key = ?", key)
        return _session(row) if row else None

    def recent(self, limit: int = 100, offset: int = 0) -> list[Session]:
        sql = "SELECT * FROM sessions ORDER BY updated DESC LIMIT ? OFFSET ?"
        return [_session(row) for row in self._db.all(sql, limit, offset)]

    def delete(self, key: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE key = ?", key)

    def prune_one_offs(self, before: float) -> None:
        """Sessions of single HTTP requests, left behind when the client hung up."""
        sql = "DELETE FROM sessions WHERE updated < ? AND key LIKE 'agent:%:once:%'"
        self._db.execute(sql, before)

    def set_model(self, key: str, model: str | None) -> None:
        self._db.execute("UPDATE sessions SET model = ? WHERE key = ?", model, key)

    def set_context(self, key: str, summary: str, after: int) -> None:
        sql = "UPDATE sessions SET summary = ?, context_after = ? WHERE key = ?"
        self._db.execute(sql, summary, after, key)

    def start_afresh(self, key: str) -> None:
        """The model forgets everything so far; the transcript keeps it."""
        last = self.transcript(key, limit=1)
        self.set_context(key, "", last[0].id if last else 0)

    def append(self, key: str, turn: int, message: Message) -> None:
        body = message.model_dump_json(exclude_defaults=True)
        self._db.insert("messages", session=key, turn=turn, at=time.time(), body=body)

    def begin_with(self, caller: Caller, history: Sequence[Message]) -> None:
        with self._db.transaction():
            self.touch(caller)
            for message in history:
                self.append(caller.session, 0, message)

    def note(self, caller: Caller, text: str) -> None:
        """Tell the model something for its next turn, without starting one."""
        if self.get(caller.session) is None:
            self.touch(caller)
        self.append(caller.session, 0, Message(role="user", text=f"[Notice from the hub] {text}"))

    def context(self, session: Session) -> list[Entry]:
        """The messages that the session's summary does not cover."""
        sql = "SELECT * FROM messages WHERE session = ? AND id > ? ORDER BY id"
        return [_entry(row) for row in self._db.all(sql, session.key, session.context_after)]

    def entry(self, number: int) -> Entry | None:
        row = self._db.one("SELECT * FROM messages WHERE id = ?", number)
        return _entry(row) if row else None

    def of_turn(self, turn: int) -> list[Entry]:
        sql = "SELECT * FROM messages WHERE turn = ? ORDER BY id"
        return [_entry(row) for row in self._db.all(sql, turn)]

    def has_later_turn(self, key: str, turn: int) -> bool:
        # The plus has SQLite go by turns, of which there are few later, not through the session.
        sql = "SELECT 1 FROM messages WHERE turn > ? AND +session = ? LIMIT 1"
        return bool(self._db.all(sql, turn, key))

    def transcript(self, key: str, limit: int = 200, offset: int = 0) -> list[Entry]:
        """The last `limit` messages before the last `offset`, oldest first."""
        sql = "SELECT * FROM messages WHERE session = ? ORDER BY id DESC LIMIT ? OFFSET ?"
        return [_entry(row) for row in reversed(self._db.all(sql, key, limit, offset))]


def _session(row: sqlite3.Row) -> Session:
    return Session(**{**row, "caller": Caller.model_validate_json(row["caller"])})


def _entry(row: sqlite3.Row) -> Entry:
    return Entry(row["id"], row["turn"], row["at"], Message.model_validate_json(row["body"]))
