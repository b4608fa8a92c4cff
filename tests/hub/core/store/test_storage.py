import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from hub.core.errors import HubError
from hub.core.store.database import MIGRATIONS, Database


@pytest.fixture
def later(tmp_path):
    """The migrations of a later release."""
    return shutil.copytree(MIGRATIONS, tmp_path / "migrations")


@pytest.fixture
def stored(tmp_path):
    with closing(Database(tmp_path / "nodehub.db")) as db:
        db.put("fact", "kept")
    return db.path


def test_a_migration_keeps_the_data_and_backs_up_first(stored, later):
    (later / "900_more.sql").write_text("CREATE TABLE more (a);")

    with closing(Database(stored, later)) as db:
        assert (db.get("fact"), db.all("SELECT * FROM more")) == ("kept", [])

    with closing(Database(stored.with_name("nodehub.db.before-900"))) as backup:
        assert backup.get("fact") == "kept"
    with pytest.raises(HubError, match="newer nodehub"):
        Database(stored)


def test_a_migration_that_fails_leaves_the_database_as_it_was(stored, later):
    (later / "900_bad.sql").write_text("DELETE FROM facts; NONSENSE;")

    with pytest.raises(HubError, match="cannot be opened"):
        Database(stored, later)

    with closing(Database(stored)) as db:
        assert db.get("fact") == "kept"


def test_a_transaction_is_all_or_nothing(stored):
    with closing(Database(stored)) as db:
        with pytest.raises(sqlite3.OperationalError), db.transaction():
            with db.transaction():
                db.put("fact", "changed")
            db.execute("NONSENSE")
        assert db.get("fact") == "kept"


async def test_a_clock_that_is_a_year_ahead_deletes_nothing_for_a_week(start_hub, monkeypatch):
    hub = await start_hub()
    await hub.call("exec", command="echo kept")
    photo = await hub.core.media.save(b"photo", "image/jpeg")
    hub.core.retention.tick()
    await hub.stop()
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 365 * 86400)
    await hub.start()

    async def left_after(hours):
        for _ in range(hours):
            hub.core.retention.tick()
        hub.core.audit.prune()
        await hub.core.media.sweep()
        return len((await hub.http.get("/api/audit")).json()["calls"]), photo.path.exists()

    assert await left_after(6 * 24) == (1, True)
    assert await left_after(2 * 24) == (0, False)


async def test_media_is_kept_within_its_size_and_age(start_hub):
    hub = await start_hub(media={"maxMb": 0.0025, "keepDays": 1})
    files = {
        "new": (1, 1000),
        "huge": (2, 9000),
        "older": (3, 1000),
        "oldest": (4, 1000),
        "stale": (25, 1),
    }
    for name, (hours, size) in files.items():
        (hub.home.media / name).write_bytes(bytes(size))
        os.utime(hub.home.media / name, (0, time.time() - hours * 3600))

    await hub.core.media.sweep()

    assert {path.name for path in hub.home.media.iterdir()} == {"new", "older"}
