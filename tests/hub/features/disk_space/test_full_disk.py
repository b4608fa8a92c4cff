"""A hub on a disk that really fills up."""

import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

from tests.support.programs import need_program, unavailable


async def test_a_full_disk_is_reported_and_loses_nothing_that_was_accepted(
    start_hub, model, program, tmp_path
):
    private = [need_program("unshare", "apt-get install util-linux"), "--map-root-user", "--mount"]
    if subprocess.run([*private, "mount", "-t", "tmpfs", "small", tmp_path]).returncode:
        unavailable("this needs a mount namespace: run as root, or allow user namespaces")
    hub, disk = await start_hub(start=False), tmp_path / "small"
    disk.mkdir()
    mount = ["sh", "-c", f'mount -t tmpfs -o size=8m small {disk} && exec "$@"', "sh"]
    process = program([*private, *mount], NODEHUB_HOME=disk)
    await process.start("nodehub", "serve", "--config", hub.home.config).says("is ready")
    inside = Path(f"/proc/{process.process.pid}/root{disk}")
    await hub.chat("Before")

    with suppress(OSError):
        (inside / "filler").write_bytes(bytes(9_000_000))
    accepted = []
    for number in range(200):
        reply = await hub.http.post("/api/chat", json={"text": f"{number} " + "x" * 5000})
        if not reply.is_success:
            break
        accepted.append(f"{number} ")
    upload = await hub.http.post("/api/uploads?name=a.bin", content=bytes(100_000))
    state = (await hub.http.get("/api/page/state")).json()
    (inside / "filler").unlink()

    assert reply.status_code == upload.status_code == 507 and "full" in reply.text
    assert "0 MB left" in state["problems"][0]
    await hub.chat("After")
    questions = model.requests[-1].texts("user")
    assert len(questions) == len(accepted) + 2 and "Before" in questions[0]
    for name in ("nodehub.db", "nodehub.db-wal"):
        (tmp_path / name).write_bytes((inside / name).read_bytes())
    with closing(sqlite3.connect(tmp_path / "nodehub.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
