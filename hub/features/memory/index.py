"""The full-text index of one workspace. The files are the truth; this is rebuilt from them."""

import hashlib
import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from hub.features.memory import tokenizer
from hub.features.memory.chunking import passages
from hub.features.memory.folder import NoteFolder, Stamp, is_shared
from hub.features.workspace.text_files import NOT_UNICODE, Unreadable, read_text
from tools.memory.notes import Hit

_SCHEMA = f"""
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, path TEXT, shared INTEGER, first INTEGER, last INTEGER,
    text TEXT, headings TEXT, digest BLOB
);
CREATE INDEX passages_by_path ON passages (path);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE VIRTUAL TABLE words USING fts5 (text, context, tokenize = "{tokenizer.TOKENIZER}");
"""


class Index:
    """Blocking, and for one thread only."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._folder = NoteFolder(workspace)
        self._stamps: dict[str, Stamp] = {}
        self.problems: dict[str, str] = {}
        """What is wrong with each file that could not be indexed in full."""
        self.version = 0
        # A nameless database spills to disk when it grows and vanishes when it is closed, so no
        # second copy of a forgotten note is left behind.
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._folder.close()
        self._db.close()

    def refresh(self) -> Collection[str]:
        """Catches up with the files and returns their paths."""
        stamps = self._folder.stamps()
        if stamps is not self._stamps:
            with self._db:
                for path, stamp in self._stamps.items():
                    if stamps.get(path) != stamp:
                        self._remove(path)
                for path in sorted(p for p in stamps if self._stamps.get(p) != stamps[p]):
                    self._add(path)
            self._stamps = stamps
            self.version += 1
        return stamps

    def search(self, question: str, limit: int, *, private: bool) -> list[Hit]:
        """Best first, scored against the best. Of equals, the later note wins."""
        visible = "" if private else "AND +rowid IN (SELECT id FROM passages WHERE shared)"
        for query in tokenizer.searches(question):
            ranked = self._db.execute(
                f"SELECT rowid, bm25(words, 1.0, 0.5) AS fit FROM words WHERE words MATCH ? "
                f"{visible} ORDER BY fit, rowid DESC LIMIT ?",
                (query, limit),
            ).fetchall()
            if ranked:
                return [self._hit(id_, fit / ranked[0][1]) for id_, fit in ranked]
        return []

    def digests(self) -> dict[bytes, bool]:
        """The digest of every passage, and whether it stands in the shared notes."""
        return dict(self._db.execute("SELECT digest, max(shared) FROM passages GROUP BY digest"))

    def wording(self, digests: Sequence[bytes]) -> dict[bytes, str]:
        """What to embed for each passage that still exists."""
        marks = ",".join("?" * len(digests))
        rows = self._db.execute(
            f"SELECT digest, headings, text FROM passages WHERE digest IN ({marks})", digests
        )
        return {digest: _wording(headings, text) for digest, headings, text in rows}

    def locate(self, scored: Sequence[tuple[bytes, float]], *, private: bool) -> list[Hit]:
        found = []
        for digest, score in scored:
            row = self._db.execute(
                "SELECT id FROM passages WHERE digest = ? AND (shared OR ?) ORDER BY id DESC",
                (digest, private),
            ).fetchone()
            if row:
                found.append(self._hit(row[0], score))
        return found

    def _hit(self, id_: int, score: float) -> Hit:
        path, first, last, text, headings = self._db.execute(
            "SELECT path, first, last, text, headings FROM passages WHERE id = ?", (id_,)
        ).fetchone()
        return Hit(path, first, last, text, headings, score)

    def _remove(self, path: str) -> None:
        self.problems.pop(path, None)
        self._db.execute(
            "DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (path,)
        )
        self._db.execute("DELETE FROM passages WHERE path = ?", (path,))

    def _add(self, path: str) -> None:
        try:
            text = read_text(self._workspace / path)
        except Unreadable as error:
            self.problems[path] = str(error)
            return
        if text.damaged:
            self.problems[path] = NOT_UNICODE
        shared, title = is_shared(path), PurePosixPath(path).stem
        contexts: dict[str, str] = {}
        for part in passages(text.lines):
            digest = hashlib.sha256(_wording(part.headings, part.text).encode()).digest()[:16]
            row = self._db.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (path, shared, part.first, part.last, part.text, part.headings, digest),
            )
            if part.headings not in contexts:
                contexts[part.headings] = tokenizer.indexable(f"{title} {part.headings}")
            self._db.execute(
                "INSERT INTO words (rowid, text, context) VALUES (?, ?, ?)",
                (row.lastrowid, tokenizer.indexable(part.text), contexts[part.headings]),
            )


def _wording(headings: str, text: str) -> str:
    return f"{headings}\n{text}".strip()
