"""The embeddings of one workspace's passages. Imported only when an endpoint is configured."""

import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hub.features.memory.index import Index
from tools.memory.notes import Hit

_FLOATS = np.dtype("<f4")
_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors_v1 (space TEXT, digest BLOB PRIMARY KEY, vector BLOB);
"""


class Vectors:
    """Blocking, and for the index's thread only. The file is a cache and may be deleted."""

    def __init__(self, file: Path, space: str, index: Index) -> None:
        self.space = space
        self._index = index
        self._version = -1
        self._shared: dict[bytes, bool] = {}
        self._missing: list[bytes] = []
        self._rows: dict[bytes, NDArray[np.float32]] = {}
        self._digests: list[bytes] = []
        self._matrix: NDArray[np.float32] | None = None
        file.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(file)
        self._db.executescript(_SCHEMA)
        with self._db:
            self._db.execute("DELETE FROM vectors_v1 WHERE space != ?", (space,))
        for digest, vector in self._db.execute("SELECT digest, vector FROM vectors_v1"):
            self._rows[digest] = np.frombuffer(vector, _FLOATS)

    def close(self) -> None:
        self._db.close()

    def missing(self, limit: int) -> dict[bytes, str]:
        """Some passages that have no embedding yet, with the text to embed."""
        self._follow_index()
        return self._index.wording(self._missing[-limit:])

    def store(self, embedded: Mapping[bytes, Sequence[float]]) -> None:
        rows = {digest: self._unit(vector) for digest, vector in embedded.items()}
        with self._db:
            self._db.executemany(
                "INSERT OR REPLACE INTO vectors_v1 VALUES (?, ?, ?)",
                [(self.space, digest, row.tobytes()) for digest, row in rows.items()],
            )
        self._rows.update(rows)
        self._missing = [digest for digest in self._missing if digest not in rows]
        self._matrix = None

    def nearest(
        self, question: Sequence[float], limit: int, floor: float, *, private: bool
    ) -> list[Hit]:
        wanted = self._unit(question)
        self._follow_index()
        if not self._rows:
            return []
        if self._matrix is None:
            self._digests = list(self._rows)
            self._matrix = np.stack(list(self._rows.values()))
            # Rows become views of the matrix, so that each vector is held once.
            self._rows = dict(zip(self._digests, self._matrix, strict=True))
        scores = self._matrix @ wanted
        best: list[tuple[bytes, float]] = []
        for row in np.argsort(-scores):
            if scores[row] < floor or len(best) == limit:
                break
            if private or self._shared.get(self._digests[row]):
                best.append((self._digests[row], float(scores[row])))
        return self._index.locate(best, private=private)

    def _follow_index(self) -> None:
        if self._version != self._index.version:
            self._version = self._index.version
            self._shared = self._index.digests()
            self._drop([digest for digest in self._rows if digest not in self._shared])
            self._missing = [digest for digest in self._shared if digest not in self._rows]

    def _drop(self, digests: Sequence[bytes]) -> None:
        with self._db:
            for digest in digests:
                self._db.execute("DELETE FROM vectors_v1 WHERE digest = ?", (digest,))
                del self._rows[digest]
                self._matrix = None

    def _unit(self, vector: Sequence[float]) -> NDArray[np.float32]:
        if self._rows and len(next(iter(self._rows.values()))) != len(vector):
            # The server has put another model behind the same name: start again.
            self._drop(list(self._rows))
            self._version = -1
        values = np.asarray(vector, _FLOATS)
        return np.asarray(values / (np.linalg.norm(values) or 1), _FLOATS)
