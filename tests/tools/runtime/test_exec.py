import asyncio
import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.callers import notices
from tests.support.programs import eventually
from tests.support.runtime import FULL, is_running, pids_in
from tools.contract import ToolError
from tools.runtime.child import on_host
from tools.runtime.output import Output

PYTHON = shlex.quote(sys.executable)
# A child, one that ignores SIGTERM, and one that left both its parent and its session.
TREE = (
    "sleep 300 & echo $! >> pids; (trap '' TERM; exec sleep 300) & echo $! >> pids; "
    "(setsid sleep 300 & echo $! >> pids); wait"
)


@pytest.fixture
async def hub(start_hub):
    return await start_hub(tools=FULL)


async def test_a_result_has_both_streams_and_the_exit_code(hub):
    reply = await hub.call("exec", command="echo out; echo 错误 >&2; exit 3")

    assert reply.text == "out\n错误\n[exit code 3]"
    assert (reply.details["status"], reply.details["exitCode"]) == ("failed", 3)
    assert (await hub.call("bash", command="true")).text == "(no output)\n[exit code 0]"
    assert (await hub.call("exec", command="kill -9 $$")).details["exitCode"] == 137


async def test_working_folder_and_variables(hub, user_home):
    (hub.workspace / "子 folder").mkdir()

    async def first_line(**args):
        return (await hub.call("exec", **args)).text.splitlines()[0]

    assert await first_line(command="pwd") == str(hub.workspace)
    assert await first_line(command="pwd", workdir="子 folder") == str(hub.workspace / "子 folder")
    assert await first_line(command="pwd", workdir="~/projects") == str(user_home / "projects")
    assert await first_line(command="echo $A", env={"A": "b c"}) == "b c"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"command": "  "}, "empty"),
        ({"command": "echo \0"}, "NUL"),
        ({"command": "x" * 30_001}, "30,000"),
        ({"command": "ls", "workdir": "missing"}, "not a folder"),
        ({"command": "ls", "env": {"PATH": "."}}, "may not set PATH"),
        ({"command": "ls", "env": {"LD_PRELOAD": "x"}}, "may not set LD_PRELOAD"),
        ({"command": "ls", "env": {"A=B": "x"}}, "bad entry"),
        ({"command": "ls", "timeoutSeconds": -1}, "timeoutSeconds"),
    ],
)
async def test_bad_arguments_are_explained(hub, args, message):
    reply = await hub.call("exec", **args)

    assert not reply.ok
    assert message in reply.text


async def test_the_hubs_secrets_are_not_in_the_environment(start_hub, monkeypatch):
    monkeypatch.setenv("INNOCENT_NAME", "gateway-secret-1")
    monkeypatch.setenv("INSIDE_URL", "https://x/?k=gateway-secret-1")
    monkeypatch.setenv("BRAVE_API_KEY", "short")
    monkeypatch.setenv("PLAIN", "kept")
    settings = {"exec": {"mode": "full", "env": {"GIVEN": "${FOR_COMMANDS}"}}}
    provider = {"providers": {"test": {"apiKey": "${INNOCENT_NAME}"}}}
    hub = await start_hub(start=False, tools=settings, models=provider)
    hub.home.env.write_text("FROM_FILE=in-dot-env\nFOR_COMMANDS=passed-on\n")
    await hub.start()

    text = (await hub.call("exec", command="env | cut -c1-100")).text

    assert "PLAIN=kept" in text
    assert "GIVEN=passed-on" in text
    assert not re.search("gateway-secret|BRAVE_API_KEY|in-dot-env", text)


async def test_programs_are_found_in_path_prepend_and_never_in_the_working_folder(
    hub, tmp_path, monkeypatch
):
    for program in (hub.workspace / "ls", tmp_path / "greet"):
        program.write_text("#!/bin/sh\necho planted\n")
        program.chmod(0o755)
    monkeypatch.setenv("PATH", ".::/usr/bin:/bin")
    hub.configure(tools={"exec": {"pathPrepend": [str(tmp_path)]}})

    assert (await hub.call("exec", command="ls; greet")).text == "ls\nplanted\n[exit code 0]"


@pytest.mark.parametrize("command", ["cat", "read x", "cat /dev/tty"])
async def test_a_command_that_waits_for_input_ends(hub, command):
    hub.configure(tools={"exec": {"backgroundMs": 60_000}})

    assert (await hub.call("exec", command=command)).details["exitCode"] is not None


async def test_a_child_that_keeps_the_pipe_open_goes_on_in_the_background(start_hub):
    hub = await start_hub(tools={**FULL, "deny": ["process"]})
    (hub.workspace / "start.sh").write_text("(until [ -e go ]; do sleep 0.1; done; echo last) &")

    reply = await hub.call("exec", command="sh start.sh; echo started")

    assert reply.text.startswith("started\n[Exit code 0, but what it started is running")
    assert notices(hub) == []
    (hub.workspace / "go").touch()
    (notice,) = await eventually(lambda: notices(hub))
    assert "started\nlast" in notice.text
    assert "what it left running is not known" in notice.text


@pytest.mark.parametrize("how", [{}, {"background": True}, {"pty": True}])
async def test_a_line_that_ends_with_an_ampersand_reports_its_real_end(hub, how):
    line = "(until [ -e go ]; do sleep 0.1; done; echo built; exit 3) & # build it"

    assert (await hub.call("exec", command=line, **how)).details["status"] == "running"

    (hub.workspace / "go").touch()
    (notice,) = await eventually(lambda: notices(hub))
    assert "ended with exit code 3" in notice.text
    assert "\nbuilt" in notice.text


async def test_an_ampersand_changes_no_result_of_a_line_that_ends_at_once(hub):
    codes = {"no-such-server &": 127, "sleep 300 & kill $!": 0, "true & exit 4": 4}

    for line, code in codes.items():
        assert (await hub.call("exec", command=line, yieldMs=60_000)).details["exitCode"] == code
    assert (await hub.call("exec", command="echo a \\&")).text == "a &\n[exit code 0]"


@pytest.mark.parametrize("ending", ["time limit", "/stop"])
@pytest.mark.parametrize("start", ["nohup sleep 300 >log 2>&1", "setsid sleep 300"])
async def test_what_a_line_leaves_running_ends_with_the_time_limit_or_stop(hub, start, ending):
    limit = 0 if ending == "/stop" else 3
    await hub.call("exec", command=f"{start} & echo $! > pid", timeoutSeconds=limit)
    (pid,) = pids_in(hub.workspace / "pid", 1)

    if ending == "/stop":
        assert is_running(pid)
        await hub.chat("/stop")

    (notice,) = await eventually(lambda: notices(hub))
    assert "exit code 143" in notice.text
    assert not is_running(pid)


async def test_a_daemon_that_detaches_itself_is_left_alone(hub):
    daemon = "setsid sh -c 'until [ -e go ]; do sleep 0.1; done; touch lived' >/dev/null 2>&1"

    reply = await hub.call("exec", command=f"{daemon} & sleep 0.2")
    (hub.workspace / "go").touch()

    assert reply.details["status"] == "completed"
    await eventually((hub.workspace / "lived").exists)


async def test_wrong_arguments_are_answered_with_all_that_the_manual_lists(hub):
    manual = (Path(__file__).parents[3] / "docs/reference/tools.md").read_text(encoding="utf-8")
    table = manual.partition("## exec")[2].partition("## process")[0]

    reply = await hub.call("exec", command="ls", wait=1)

    listed = reply.text.partition("It takes: ")[2].rstrip(".").split(", ")
    assert sorted(listed) == sorted(re.findall(r"^\| `(\w+)`", table, re.MULTILINE))


async def test_output_in_another_encoding_names_the_setting(hub):
    assert "tools.exec.encoding" in (await hub.call("exec", command=r"printf '\271\244'")).text


@pytest.fixture
def short_grace(monkeypatch):
    """How long a process that ignores SIGTERM has before it is killed."""
    monkeypatch.setattr("node_client.process_tree.GRACE_SECONDS", 0.2)


async def test_a_time_out_ends_the_whole_tree_and_keeps_the_output(hub, short_grace):
    command = f"echo before; {TREE}"

    reply = await hub.call("exec", command=command, timeoutSeconds=3, yieldMs=60_000)

    assert reply.text.startswith("before\n")
    assert "timed out after 3 s" in reply.text
    assert reply.details["timedOut"]
    assert not any(map(is_running, pids_in(hub.workspace / "pids", 3)))


@pytest.mark.parametrize("background_ms", [60_000, 0])
async def test_stop_ends_the_whole_tree(hub, background_ms, short_grace):
    hub.configure(tools={"exec": {"backgroundMs": background_ms}})
    turn = asyncio.create_task(hub.chat(f"/run {TREE}"))
    pids = await eventually(lambda: pids_in(hub.workspace / "pids", 3))

    await hub.chat("/stop")

    await eventually(lambda: not any(map(is_running, pids)))
    await turn


async def test_a_terminal_is_given_on_request(hub):
    probe = r"test -t 0 && test -t 1 && stty size </dev/tty; printf '\033[31m1%%\r100%%\033[0m\n'"

    assert (await hub.call("exec", command=probe, pty=True)).text == "40 120\n100%\n[exit code 0]"
    assert (await hub.call("exec", command=probe)).text == "100%\n[exit code 0]"


async def test_without_the_process_tool_a_slow_command_is_waited_for(start_hub):
    hub = await start_hub(tools={**FULL, "deny": ["process"]})

    reply = await hub.call("exec", command="sleep 0.3; cat; echo done", yieldMs=1, pty=True)

    assert reply.text.endswith("done\n[exit code 0]")


async def test_long_output_keeps_its_ends_and_the_rest_can_be_paged(hub):
    reply = await hub.call("exec", command="seq 200000; exit 4", yieldMs=60_000)

    assert reply.text.startswith("1\n2\n")
    assert reply.text.endswith("\n200000\n[exit code 4]")
    assert len(reply.text) < 17_000
    path = re.search(r"read (\S+)\]", reply.text)[1]
    middle = await hub.call("read", path=path, offset=123_456, limit=2)
    assert middle.text.startswith("123456\n123457\n[")
    assert Path(path).read_text().split() == [str(n) for n in range(1, 200_001)]


async def test_the_output_file_stops_at_its_limit_and_the_end_is_still_shown(hub):
    hub.configure(tools={"exec": {"maxLogMb": 0.1}})

    reply = await hub.call("exec", command="seq 200000", yieldMs=60_000)

    assert "tools.exec.maxLogMb" in reply.text
    assert "\n200000\n" in reply.text
    assert Path(reply.details["outputFile"]).stat().st_size == 100_000


async def test_output_in_a_windows_code_page(hub):
    hub.configure(tools={"exec": {"encoding": "cp936"}})
    script = "import sys; sys.stdout.buffer.write('\\u76ee\\u5f55\\r\\n'.encode('cp936'))"

    reply = await hub.call("exec", command=f"{PYTHON} -c {shlex.quote(script)}")

    assert reply.text == "目录\n[exit code 0]"


def test_on_windows_the_line_reaches_cmd_as_it_was_written(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setenv("COMSPEC", r"C:\Windows\cmd.exe")
        launch = on_host('type "a b.txt"', Path(), {}, None)
        with pytest.raises(ToolError, match="only one line"):
            on_host("dir\ndir", Path(), {}, None)

    assert launch.argv == r'"C:\Windows\cmd.exe" /d /s /c "type "a b.txt""'
    assert launch.encoding == "oem"


@given(
    text=st.text("aé中文😀\n", max_size=40),
    encoding=st.sampled_from(["utf-8", "gb18030", "utf-16"]),
    size=st.integers(1, 7),
)
def test_output_is_right_however_it_is_split(text, encoding, size):
    data, output = text.encode(encoding), Output(encoding, Path, 0)

    for start in range(0, len(data), size):
        output.feed(data[start : start + size])
    output.close()

    assert output.whole() == text


async def test_run_needs_no_model_and_takes_a_code_span(hub, model):
    assert "hi" in await hub.chat("/run `echo hi`")
    assert "/run df -h" in await hub.chat("/run")
    done = await hub.cli("call", "exec", json.dumps({"command": "echo 你好"}))
    assert done.out == "你好\n[exit code 0]\n"
    assert model.requests == []
