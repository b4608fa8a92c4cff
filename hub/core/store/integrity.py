"""Telling whether a home's database was lost or damaged, without writing to it."""

import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from hub.core.errors import HubError
from hub.core.home import Home

DAMAGE_CODES = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_MOST_NAMED = 3


def fault_of(home: Home) -> str | None:
    """What is wrong, such as "is missing". Raises HubError if the file cannot be read at all."""
    path = home.database
    # SQLite would take an empty file for a new database, and delete the log beside it.
    if not path.exists() or not path.stat().st_size:
        lost = "is empty" if path.exists() else "is missing"
        return f"{lost}, though this home was used before" if home.was_used else None
    # Merely read-only, SQLite would still make its side files.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
            verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
            is_ours = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'facts'").fetchone()
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in DAMAGE_CODES:
            return f"is damaged ({error})"
        raise HubError(
            f"{path} cannot be opened: {error}. Check its permissions, and that the disk has room."
        ) from error
    if verdict != "ok":
        return f"is damaged ({verdict.splitlines()[-1]})"
    return "is empty, though this home was used before" if home.was_used and not is_ours else None


def explain(home: Home, fault: str) -> str:
    """The fault, and the ways out of it."""
    lines = [f"{home.database} {fault}. The hub will not write to it."]
    if backups := _newest(home.backups, "*.tar.gz"):
        lines += ["To bring back a backup, stop the hub and run one of these (newest first):"]
        lines += [f"  nodehub restore {backup}" for backup in backups]
    else:
        lines += [
            f"There is no backup in {home.backups}. If you keep one elsewhere, stop the hub and "
            "run `nodehub restore FILE`."
        ]
    if copies := _newest(home.root, f"{home.database.name}.before-???"):
        lines += [f"{copies[0]} is a copy of the database from before the last upgrade."]
    lines += [
        "To go on without the old conversations, jobs and pairings, run "
        "`nodehub serve --new-database`. It keeps what is left of the old file."
    ]
    return "\n".join(lines)


def set_aside(home: Home) -> None:
    """Moves what is left of the database into a new folder among the backups."""
    files = [home.database.with_name(home.database.name + end) for end in ("", "-wal", "-shm")]
    if left := [file for file in files if file.exists()]:
        home.backups.mkdir(mode=0o700, exist_ok=True)
        name = time.strftime("damaged-%Y%m%d-%H%M%S-")
        folder = Path(tempfile.mkdtemp(prefix=name, dir=home.backups))
        for file in left:
            shutil.move(file, folder)


def _newest(folder: Path, pattern: str) -> list[Path]:
    found = sorted(folder.glob(pattern), key=lambda path: path.lstat().st_mtime, reverse=True)
    return found[:_MOST_NAMED]
