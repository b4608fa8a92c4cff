import asyncio
import sqlite3
from contextlib import closing

import pytest

from hub.app import running
from hub.core.errors import HubError
from hub.features.backup.archive import create
from hub.features.backup.restore import restore
from hub.features.doctor import checks, machine
from tests.support.programs import eventually


def spoil_a_page(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        [[page]] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'messages'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


def drop_everything(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("VACUUM")


MISHAPS = {
    "deleted": (lambda path: path.unlink(), "is missing"),
    "emptied": (lambda path: path.write_bytes(b""), "is empty"),
    "without tables": (drop_everything, "is empty"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "is damaged"),
    "one bad page": (spoil_a_page, "is damaged"),
}


def database_files(home):
    return {path.name: path.read_bytes() for path in home.root.glob("nodehub.db*")}


@pytest.fixture
def doctor(monkeypatch):
    monkeypatch.setattr(checks, "CHECKS", [machine.storage])

    async def last_finding(hub):
        return (await checks.examine(hub.home, None))[-1]

    return last_finding


@pytest.mark.parametrize("mishap", MISHAPS)
async def test_a_used_home_says_what_is_wrong_and_names_its_backup(start_hub, doctor, mishap):
    harm, words = MISHAPS[mishap]
    hub = await start_hub()
    await hub.chat("Remember me")
    backup = create(hub.home, None, [])
    await hub.stop()
    harm(hub.home.database)
    before = database_files(hub.home)

    with pytest.raises(HubError) as refusal:
        await hub.start()
    finding = await doctor(hub)
    with pytest.raises(HubError, match="No backup was made"):
        create(hub.home, None, [])

    assert words in str(refusal.value) and f"nodehub restore {backup}" in str(refusal.value)
    assert (finding.level, finding.text) == ("fail", str(refusal.value))
    assert database_files(hub.home) == before
    restore(hub.home, backup)
    await hub.start()
    assert "Remember me" in (await hub.http.get("/api/transcript")).text


async def test_a_new_database_is_made_only_on_request_and_keeps_what_was_left(start_hub):
    hub = await start_hub()
    await hub.stop()
    hub.home.database.write_bytes(b"")
    hub.home.database.with_name("nodehub.db-wal").write_bytes(b"the last writes")
    with pytest.raises(HubError, match="--new-database"):
        await hub.start()

    async with running(hub.home, new_database=True):
        assert await hub.chat("Hello again") == "OK"
    async with running(hub.home, new_database=True):
        assert "Hello again" in (await hub.http.get("/api/transcript")).text

    [kept] = hub.home.backups.glob("damaged-*/nodehub.db-wal")
    assert kept.read_bytes() == b"the last writes"


@pytest.mark.parametrize("mishap", ["deleted", "emptied", "one bad page"])
async def test_a_mishap_under_a_running_hub_is_reported_and_no_chat_hangs(
    start_hub, model, doctor, mishap
):
    hub = await start_hub()
    answer = asyncio.Event()

    async def late(_):
        await answer.wait()
        return "Too late"

    model.script(late)
    body = {"messages": [{"role": "user", "content": "Hello"}]}
    under_way = asyncio.create_task(hub.http.post("/v1/chat/completions", json=body))
    await eventually(lambda: model.requests)
    hub.core.db.connection.executescript("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory")
    MISHAPS[mishap][0](hub.home.database)
    await hub.http.get("/healthz")
    answer.set()

    for reply in (await under_way, await hub.http.post("/api/chat", json={"text": "Again"})):
        assert reply.status_code == 503 and "nodehub restore" in reply.json()["error"]["message"]
    health = await hub.http.get("/healthz")
    assert (health.status_code, health.json()["ok"]) == (503, False)
    assert str(hub.home.root) not in health.text
    assert (await doctor(hub)).level == "fail"
