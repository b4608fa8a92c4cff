"""The SQLite file.

Calls are synchronous: in WAL mode a write takes microseconds, and with no await inside a
transaction nothing can come between a check and the write that depends on it.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NoReturn

from hub.core.errors import HubError
from hub.core.home import Home
from hub.core.store.integrity import DAMAGE_CODES, explain

MIGRATIONS = Path(__file__).parent / "migrations"
_UNWRITABLE = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY}


class StorageError(HubError):
    """The database cannot be written. What it already holds is safe."""


class DatabaseDamaged(StorageError):
    """The file is damaged or gone. Work that waits to be stored waits until the hub stops."""


class Database:
    def __init__(self, path: Path, migrations: Path = MIGRATIONS) -> None:
        self.path = path
        self.fault: str | None = None
        """Once the file is found damaged or gone, every statement is refused with this."""
        self.on_fault: Callable[[str], None] = lambda _: None
        self._after_commit: list[Callable[[], None]] = []
        try:
            path.touch(mode=0o600)
            self._inode = path.stat().st_ino
            self.connection = sqlite3.connect(path, isolation_level=None)
            self.connection.row_factory = sqlite3.Row
            self.connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
                "CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)"
            )
            self._migrate(migrations)
        except sqlite3.Error as error:
            raise HubError(
                f"{path} cannot be opened: {error}. Check that the disk has room; "
                "if the file is damaged, `nodehub restore` brings back a backup."
            ) from error

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        if self.fault:
            raise DatabaseDamaged(self.fault)
        try:
            return self.connection.execute(sql, values)
        except sqlite3.DatabaseError as error:
            self._raise_explained(error)

    def check_file(self) -> None:
        """SQLite goes on writing to a file that was deleted under it, and all of that is lost."""
        try:
            now = self.path.stat()
        except FileNotFoundError:
            return self._give_up("was deleted while the hub ran")
        if now.st_ino != self._inode or not now.st_size:
            self._give_up(f"was {'replaced' if now.st_size else 'emptied'} while the hub ran")

    def insert(self, table: str, **row: object) -> int:
        """Returns the new row's id."""
        marks = ", ".join("?" * len(row))
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})"
        return self.execute(sql, *row.values()).lastrowid or 0

    def one(self, sql: str, *values: object) -> sqlite3.Row | None:
        rows = self.all(sql, *values)
        return rows[0] if rows else None

    def all(self, sql: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self.execute(sql, *values).fetchall()
        except sqlite3.DatabaseError as error:
            self._raise_explained(error)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. It may nest; never await inside one."""
        self.execute("SAVEPOINT work")
        earlier = len(self._after_commit)
        try:
            yield
            self.execute("RELEASE work")
        except BaseException:
            del self._after_commit[earlier:]
            # SQLite has already rolled back if the disk was full.
            if self.connection.in_transaction and not self.fault:
                self.execute("ROLLBACK TO work")
                self.execute("RELEASE work")
            raise
        if not self.connection.in_transaction:
            due, self._after_commit = self._after_commit, []
            for announce in due:
                announce()

    def after_commit(self, announce: Callable[[], None]) -> None:
        """For news of what was just written. A full disk shows only when the transaction ends."""
        if self.connection.in_transaction:
            self._after_commit.append(announce)
        else:
            announce()

    def get(self, key: str, default: Any = None) -> Any:
        """A small JSON value that needs no table of its own."""
        row = self.one("SELECT value FROM facts WHERE key = ?", key)
        return json.loads(row["value"]) if row else default

    def put(self, key: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", key, json.dumps(value))

    def close(self) -> None:
        self.connection.close()

    def _raise_explained(self, error: sqlite3.DatabaseError) -> NoReturn:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in DAMAGE_CODES:
            self._give_up(f"is damaged ({error})")
            raise DatabaseDamaged(self.fault) from error
        if code in _UNWRITABLE:
            raise StorageError(
                f"The hub cannot write to {self.path} ({error}). The disk is probably full: "
                "free some space and try again."
            ) from error
        raise error

    def _give_up(self, fault: str) -> None:
        if not self.fault:
            self.fault = explain(Home(self.path.parent), fault)
            self.on_fault(self.fault)

    def _migrate(self, folder: Path) -> None:
        scripts = {int(file.name.partition("_")[0]): file for file in folder.glob("*.sql")}
        applied = {row["number"] for row in self.all("SELECT number FROM migrations")}
        if applied - scripts.keys():
            raise HubError(f"{self.path} was written by a newer nodehub. Upgrade to open it.")
        missing = sorted(scripts.keys() - applied)
        if applied and missing:
            copy = self.path.with_name(f"{self.path.name}.before-{missing[0]:03}")
            copy.touch(mode=0o600)
            with closing(sqlite3.connect(copy)) as backup:
                self.connection.backup(backup)
        for number in missing:
            self.connection.executescript(
                f"BEGIN; {scripts[number].read_text(encoding='utf-8')}\n;"
                f"INSERT INTO migrations VALUES ({number});"
                f"PRAGMA user_version = {max({number, *applied})}; COMMIT"
            )
