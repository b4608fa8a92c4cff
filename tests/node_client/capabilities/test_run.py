import asyncio
import os
import signal
import sys

import psutil
import pytest

from node_client.capabilities import Options, open_device, programs
from tests.support.programs import eventually
from tests.support.stopping import HARD_LINES, LINES


@pytest.fixture
async def node(start_device):
    return await start_device(allow=["run"])


async def sh(node, line, **params):
    return (await node("system.run", command=["sh", "-c", line], **params)).data


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_command_gives_its_output_and_exit_code(node, tmp_path):
    line = 'cat; pwd; echo "$WHO" >&2; exit 3'

    done = await sh(node, line, cwd=str(tmp_path), env={"WHO": "客厅"})

    assert (done["stdout"], done["stderr"]) == (f"{tmp_path}\n", "客厅\n")
    assert (done["exitCode"], done["timedOut"], done["truncated"]) == (3, False, False)


async def test_endless_output_keeps_its_start_and_end(node):
    done = await sh(node, "echo first; head -c 20000000 /dev/zero | tr '\\0' x; echo last")

    assert done["truncated"] and len(done["stdout"]) < 101_000
    assert done["stdout"].startswith("first") and done["stdout"].endswith("last\n")
    assert "19900011 bytes left out" in done["stdout"]


async def test_the_time_limit_ends_a_command_and_keeps_its_output(node):
    done = await sh(node, "echo $$; sleep 600", timeoutMs=3000)

    assert (done["timedOut"], done["exitCode"]) == (True, None)
    assert has_ended(int(done["stdout"]))


async def test_cancelling_kills_children_that_detach_or_ignore_the_signal(node, tmp_path):
    pids = tmp_path / "pids"
    stubborn = f"sh -c 'trap \"\" TERM; echo $$ >> {pids}; exec sleep 600'"
    running = asyncio.create_task(sh(node, f"setsid {stubborn} & {stubborn} & wait"))
    await eventually(lambda: pids.exists() and len(pids.read_text().split()) == 2)

    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running

    await eventually(lambda: all(has_ended(int(pid)) for pid in pids.read_text().split()))


async def cancel_when_ready(node, line, folder):
    running = asyncio.create_task(node("system.run", command=["bash", "-c", line], cwd=str(folder)))
    await eventually((folder / "ready").exists)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running


def programs_in(folder):
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]


@pytest.mark.parametrize("name", HARD_LINES)
async def test_nothing_more_runs_after_cancelling(node, tmp_path, name):
    await cancel_when_ready(node, LINES[name], tmp_path)

    assert not (tmp_path / "ran").exists()
    assert programs_in(tmp_path) == []


async def test_nothing_more_runs_where_there_is_no_psutil(node, tmp_path, monkeypatch):
    with monkeypatch.context() as android:
        android.setitem(sys.modules, "psutil", None)
        await cancel_when_ready(node, LINES["trap"], tmp_path)

    await eventually(lambda: not programs_in(tmp_path))
    assert not (tmp_path / "ran").exists()


async def test_nothing_more_runs_after_the_time_limit(node, tmp_path):
    done = await sh(node, LINES["trap"], cwd=str(tmp_path), timeoutMs=500)

    assert done["timedOut"]
    assert not (tmp_path / "ran").exists()


async def test_a_program_left_in_the_background_does_not_hold_up_the_result(node):
    done = await sh(node, "sleep 600 & echo $!")

    assert not has_ended(int(done["stdout"]))
    os.kill(int(done["stdout"]), signal.SIGKILL)


async def test_a_missing_program_or_folder_is_named(node):
    program = await node.refusal("system.run", command=["no-such-program"])
    folder = await node.refusal("system.run", command=["true"], cwd="/no/such")

    assert program.code == folder.code == "COMMAND_NOT_STARTED"
    assert "no-such-program" in program.message and "/no/such" in folder.message


async def test_which_lists_only_what_is_installed(node):
    reply = await node("system.which", bins=[sys.executable, "no-such-program"])

    assert reply.data == {"bins": {sys.executable: sys.executable}}


def test_commands_run_on_a_loop_that_can_watch_no_pipe_and_start_no_process(tmp_path):
    class LimitedLoop(asyncio.SelectorEventLoop):
        def add_reader(self, *_, **__):
            raise NotImplementedError

        subprocess_exec = subprocess_shell = add_reader

    async def echo():
        async with open_device(Options(allow=["run"]), tmp_path, print) as device:
            return await device.run("system.run", {"command": ["echo", "hi"]})

    with asyncio.Runner(loop_factory=LimitedLoop) as runner:
        assert runner.run(echo()).data["stdout"] == "hi\n"


async def test_output_is_read_in_the_systems_code_page(node, monkeypatch):
    monkeypatch.setattr(programs, "OUTPUT_ENCODING", "cp936")

    done = await sh(node, r"printf '\304\277\302\274'")

    assert done["stdout"] == "目录"


def test_a_line_reaches_cmd_with_its_quotes_unchanged():
    argv = [r"C:\Windows\system32\cmd.exe", "/c", r'dir "C:\My Files" & echo "done"']

    assert programs.windows_command_line(argv) == f'{argv[0]} /d /s /c "{argv[2]}"'
    assert programs.windows_command_line(["git", "log", "a b"]) == 'git log "a b"'
