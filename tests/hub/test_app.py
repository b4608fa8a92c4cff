"""The hub as its operator meets it: metrics, signals, a full disk and the service command."""

import asyncio
import os
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.model import Fail, call
from tests.support.programs import PATIENCE, eventually, need_program, unavailable


async def test_metrics_count_calls_turns_and_tokens_and_need_the_token(start_hub, model):
    hub = await start_hub()
    model.script(call("exec", command="echo hi"), call("made_up"), "Done.")
    await hub.chat("Go")

    families = text_string_to_metric_families((await hub.http.get("/metrics")).text)

    value = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert value["nodehub_tool_calls_total", "done", "exec"] == 1
    assert value["nodehub_tool_calls_total", "denied", "unknown"] == 1
    assert value["nodehub_turns_total", "main", "done"] == 1
    assert value["nodehub_model_tokens_total", "main", "output", "test/scripted"] == 30
    assert value["nodehub_part_ok", "Broker"] == 1
    assert (await hub.http.get("/metrics", headers={"Authorization": ""})).status_code == 401


async def test_sigterm_stops_cleanly_and_the_turn_goes_on_after_the_next_start(hub_process, model):
    provider = {**model.provider(), "apiKey": "sk-very-secret"}
    hub = await hub_process(
        tools={"exec": {"mode": "full"}},
        models={"providers": {"test": provider}},
        logging={"level": "debug"},
    )
    command = "echo ran >> log; sleep 600"
    model.script(
        Fail(401, "bad key sk-very-secret"), call("exec", command=command, yieldMs=600_000)
    )
    await hub.chat("Hi", session="other")

    async with hub.follow():
        await hub.http.post("/api/chat", json={"text": "Work"})
        await eventually((hub.workspace / "log").exists)
        children = psutil.Process(hub.process.pid).children(recursive=True)
        hub.process.terminate()
        assert await asyncio.wait_for(hub.process.wait(), PATIENCE) == 0

    def ended(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    await eventually(lambda: children and all(map(ended, children)))
    assert not hub.home.running.exists()
    assert "Traceback" not in hub.output and "sk-very-secret" not in hub.output
    await hub.start()
    await hub.hears("OK")
    assert (hub.workspace / "log").read_text() == "ran\n"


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


@pytest.mark.skipif(sys.platform != "linux", reason="the recording program stands in for systemd")
async def test_the_installed_service_runs_a_hub_and_names_variables_it_will_lack(
    start_hub, tmp_path
):
    hub = await start_hub(start=False)
    for name in ("systemctl", "loginctl"):
        (tmp_path / name).write_text("#!/bin/sh\n")
        (tmp_path / name).chmod(0o755)
    hub.env |= {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path), "PATH": str(tmp_path)}
    hub.env["OPENAI_API_KEY"] = "only-in-this-shell"

    done = await hub.cli("service")

    unit = (tmp_path / "systemd/user/nodehub.service").read_text()
    assert "OPENAI_API_KEY" in done.out and "only-in-this-shell" not in done.out + unit
    fields = dict(line.split("=", 1) for line in unit.splitlines() if "=" in line)
    env = dict(pair.split("=", 1) for pair in shlex.split(fields["Environment"]))
    source = {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    service = subprocess.Popen(shlex.split(fields["ExecStart"]), env=env | source, cwd=tmp_path)
    try:
        await eventually(hub.home.running.exists)
        assert await hub.chat("Hi") == "OK"
    finally:
        service.terminate()
        await asyncio.to_thread(service.wait)
