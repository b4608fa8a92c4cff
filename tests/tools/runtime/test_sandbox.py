import json
import os
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest

from hub.features.runtime.config import DEFAULT_IMAGE
from tests.support.programs import eventually, need_program
from tests.support.runtime import FULL, KEY, call_as, caller, make_files, snapshot, why


@pytest.fixture
def sandboxed(start_hub, user_home):
    async def start(tools=FULL, workspace=None, **sandbox):
        defaults = {"sandbox": {"mode": "all", "backend": "bubblewrap", **sandbox}}
        if defaults["sandbox"]["backend"] == "bubblewrap":
            need_program("bwrap", "apt install bubblewrap")
        tools = {**tools, "exec": {**tools.get("exec", {}), "backgroundMs": 60_000}}
        hub = await start_hub(
            tools=tools, agents={"defaults": {**defaults, "workspace": workspace}}
        )
        make_files(hub.workspace, {"note.txt": "in the workspace\n"})
        return hub

    return start


async def works(hub, command):
    return (await hub.call("exec", command=command)).details["exitCode"] == 0


async def check_isolation(hub, home):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"echo hi > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert subprocess.run(["bash", "-c", connect]).returncode == 0
        assert not await works(hub, connect)
    for path in (home / ".ssh/config", hub.home.config, hub.workspace):
        assert not await works(hub, f"ls {path}")
    for folder in ("", "/usr", "/etc"):
        assert not await works(hub, f"touch {folder}/nodehub-test")
    assert await works(hub, "touch /tmp/x && grep workspace note.txt")
    seen = await hub.call("exec", command="env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline")
    assert "of-the-host" not in seen.text
    assert "pytest" not in seen.text.replace(str(home.parent), "")


async def test_the_hosts_files_network_and_processes_are_out_of_reach(
    sandboxed, user_home, monkeypatch
):
    monkeypatch.setenv("PLAIN", "of-the-host")
    hub = await sandboxed(workspaceAccess="rw")

    await check_isolation(hub, user_home)
    assert not await works(hub, "ls /etc/passwd")


@pytest.mark.parametrize(
    ("access", "sees", "writes", "reaches_workspace"),
    [("none", False, True, False), ("ro", True, False, False), ("rw", True, True, True)],
)
async def test_commands_and_file_tools_see_the_same_workspace(
    sandboxed, access, sees, writes, reaches_workspace
):
    hub = await sandboxed(workspaceAccess=access)

    assert await works(hub, "cat note.txt") == sees
    for name in ("note.txt", "/workspace/note.txt", str(hub.workspace / "note.txt")):
        assert (await hub.call("read", path=name)).ok == sees
    assert await works(hub, "echo a > by-exec") == writes
    assert (await hub.call("write", path="by-tool", content="b")).ok == writes
    assert (await hub.call("read", path="by-exec")).ok == writes
    assert await works(hub, "cat /workspace/by-tool") == writes
    assert (hub.workspace / "by-exec").exists() == reaches_workspace
    assert (hub.workspace / "by-tool").exists() == reaches_workspace


async def test_file_tools_cannot_leave_the_sandbox(sandboxed, user_home):
    hub = await sandboxed(workspaceAccess="rw")
    await hub.call("exec", command=f"ln -s {user_home} out")

    for name in ("/etc/hostname", "../config.json5", "out/projects/.env", "/workspace/../x", "~/a"):
        assert "outside this session's sandbox" in (await hub.call("read", path=name)).text
        assert "sandbox" in (await hub.call("write", path=name, content="")).text
    assert await hub.approvals() == []


async def test_long_output_can_be_paged_from_a_sandbox(sandboxed):
    hub = await sandboxed()

    path = (await hub.call("exec", command="seq 9999")).details["outputFile"]

    assert (await hub.call("read", path=path, offset=5000, limit=1)).text.startswith("5000\n")
    assert not (await hub.call("read", path=str(hub.home.media))).ok


async def test_non_main_sandboxes_everyone_else_and_keeps_them_apart(sandboxed):
    hub = await sandboxed({"profile": "coding"}, mode="non-main")
    group, other = caller(group=True), caller(sender="8")

    assert (await hub.call("exec", command="pwd")).text.startswith(str(hub.workspace))
    assert (await call_as(hub, group, "exec", command="pwd; touch m")).text.startswith("/workspace")
    assert (await call_as(hub, group, "read", path=".")).text == "m\n"
    assert "empty" in (await call_as(hub, other, "read", path=".")).text
    for escape in ({"host": "gateway"}, {"elevated": True}):
        assert "sandbox.mode" in (await call_as(hub, group, "exec", command="ls", **escape)).text


async def test_a_sandbox_that_can_change_the_workspace_still_asks(sandboxed):
    hub = await sandboxed({}, workspaceAccess="rw")

    assert await why(hub, "grep -r x .") is None
    assert '"rm"' in await why(hub, "rm note.txt")


async def test_private_notes_are_hidden_and_instructions_stay_read_only(sandboxed):
    hub = await sandboxed({**FULL, "profile": "coding"}, workspaceAccess="rw")
    make_files(hub.workspace, {"USER.md": KEY, "memory/a.md": KEY, "AGENTS.md": "rules"})
    attempt = "grep -r . .; echo x > AGENTS.md; mv AGENTS.md x; mv memory y"

    seen = await call_as(hub, caller(), "exec", command=attempt)

    assert "in the workspace" in seen.text
    assert KEY not in seen.text
    assert not (await call_as(hub, caller(), "read", path="memory/a.md")).ok
    assert not (await hub.call("write", path="AGENTS.md", content="x")).ok
    assert (hub.workspace / "AGENTS.md").read_text() == "rules"
    assert KEY in (await hub.call("exec", command="cat USER.md memory/a.md")).text


async def test_missing_instructions_and_notes_cannot_be_created_either(sandboxed):
    hub = await sandboxed({**FULL, "profile": "coding"}, workspaceAccess="rw")
    names = "AGENTS.md SOUL.md MEMORY.md HEARTBEAT.md skills/a.md .agents/a memory/a .git/config"
    line = f"for f in {names} free/a; do mkdir -p $(dirname $f); echo planted > $f; done"

    await call_as(hub, caller(), "exec", command=line)

    files = snapshot(hub.workspace)
    assert [name for name in files if files[name] == b"planted\n"] == ["free/a"]


async def test_the_sandbox_lasts_until_what_a_line_put_in_the_background_ends(sandboxed):
    hub = await sandboxed()

    within = await hub.call("exec", command="(sleep 0.3; echo late) & echo early; exit 2")
    last = await hub.call("exec", command="(sleep 0.3; exit 3) &", yieldMs=60_000)

    assert within.text == "early\nlate\n[exit code 2]"
    assert last.details["exitCode"] == 3


async def test_credentials_are_hidden_in_a_workspace_that_holds_them(sandboxed, user_home):
    hub = await sandboxed(workspace=str(user_home.parent), workspaceAccess="ro")

    assert await works(hub, "ls home/projects")
    for name in ("home/.ssh/config", f"{hub.home.root.name}/config.json5"):
        assert not await works(hub, f"cat {name}")
        assert not (await hub.call("read", path=name)).ok


async def test_binds_and_the_memory_limit(sandboxed, tmp_path):
    make_files(tmp_path, {"photos/a": "a photo"})
    hub = await sandboxed(docker={"binds": [f"{tmp_path}/photos:/photos:ro"], "memory": "64m"})

    assert await works(hub, "cat /photos/a")
    assert (await hub.call("read", path="/photos/a")).text == "a photo"
    assert not await works(hub, "touch /photos/b")
    assert not (await hub.call("write", path="/photos/b", content="")).ok
    assert await works(hub, "dd if=/dev/zero of=/dev/null bs=8M count=1")
    assert not await works(hub, "dd if=/dev/zero of=/dev/null bs=100M count=1")


async def test_a_terminal_and_a_kill_work_in_the_sandbox(sandboxed):
    hub = await sandboxed()
    line = "read name; echo hi $name > answer; setsid sleep 300 & sleep 300"
    job = (await hub.call("exec", command=line, pty=True, background=True)).details

    await hub.call("process", action="write", sessionId=job["sessionId"], data="you\n")
    below = lambda: psutil.Process(job["pid"]).children(recursive=True)  # noqa: E731
    await eventually(lambda: [child.name() for child in below()].count("sleep") == 2)
    tree = below()
    await hub.call("process", action="kill", sessionId=job["sessionId"])

    assert (await hub.call("read", path="answer")).text == "hi you\n"
    assert [p for p in tree if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []


async def test_scratch_folders_go_after_a_month_unused(sandboxed):
    hub = await sandboxed()
    await hub.call("write", path="kept", content="x")
    old = hub.home.root / "sandboxes/session-old"
    make_files(old, {"a": "x"})
    os.utime(old, (0, time.time() - 31 * 86_400))

    await hub.restart()

    await eventually(lambda: not old.exists())
    assert (await hub.call("read", path="kept")).ok


@pytest.fixture
def only_program(tmp_path, monkeypatch):
    """Makes a recording program the only one on PATH, and returns a reader of its calls."""

    def install(name, behaviour=""):
        folder, record = tmp_path / "bin", tmp_path / "calls"
        script = (
            f"#!{sys.executable}\nimport json, sys, time\n"
            f"with open({str(record)!r}, 'a') as log: print(json.dumps(sys.argv[1:]), file=log)\n"
        )
        make_files(folder, {name: script + behaviour})
        (folder / name).chmod(0o755)
        record.touch()
        monkeypatch.setenv("PATH", str(folder))
        return lambda: [json.loads(line) for line in record.read_text().splitlines()]

    return install


@pytest.mark.parametrize(
    ("backend", "program", "behaviour", "cause"),
    [
        ("docker", "other", "", "docker is not installed"),
        ("docker", "docker", "sys.exit('Cannot connect to the daemon')", "Cannot connect"),
        ("podman", "podman", "if 'run' in sys.argv: print('Error: x'); sys.exit(125)", "Error: x"),
        ("bubblewrap", "bwrap", "sys.exit('bwrap: No permissions')", "No permissions"),
    ],
)
async def test_a_sandbox_that_cannot_start_never_falls_back_to_the_host(
    sandboxed, only_program, tmp_path, backend, program, behaviour, cause
):
    only_program(program, behaviour)
    hub = await sandboxed(backend=backend, workspaceAccess="rw")

    reply = await hub.call("exec", command=f"echo > {tmp_path}/escaped")

    assert not reply.ok
    assert cause in reply.text
    assert "sandbox.backend" in reply.text
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("program", ["docker", "podman"])
async def test_a_container_is_confined_and_is_removed_when_killed(sandboxed, only_program, program):
    calls = only_program(program, "if 'run' in sys.argv: time.sleep(300)")
    hub = await sandboxed(backend="docker", workspaceAccess="ro", docker={"memory": "256m"})

    job = await hub.call("exec", command="echo 'a b'", env={"A": "1"}, background=True)
    await eventually(lambda: len(calls()) == 2)
    await hub.call("process", action="kill", sessionId=job.details["sessionId"])

    _, run, remove = calls()
    line = " ".join(run)
    for part in ("--network none", "--read-only", "--cap-drop=ALL", "no-new-privileges", "--rm"):
        assert part in line
    assert {"--memory=268435456", "--pids-limit=256", "--cpus=1", "--env=A=1"} <= set(run)
    assert [part for part in run if part.startswith("type=bind")] == [
        f"type=bind,source={hub.workspace},target=/workspace,readonly"
    ]
    assert (run[-4], run[-1]) == (DEFAULT_IMAGE, "echo 'a b'")
    assert remove == ["rm", "--force", run[run.index("--name") + 1]]


async def test_a_real_container_engine_keeps_the_host_out_of_reach(sandboxed, user_home):
    engine = shutil.which("docker") or shutil.which("podman")
    has_image = [engine, "image", "inspect", DEFAULT_IMAGE]
    if not engine or subprocess.run(has_image, capture_output=True).returncode:
        pytest.skip(f"needs a running Docker or Podman, and: docker pull {DEFAULT_IMAGE}")

    await check_isolation(await sandboxed(backend="docker", workspaceAccess="rw"), user_home)
