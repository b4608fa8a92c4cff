"""Once a command is stopped, nothing more of it runs."""

import asyncio
import shlex
import sys

import pytest

from tests.support.programs import eventually, need_program
from tests.support.runtime import FULL
from tests.support.stopping import HARD_LINES, LINES


@pytest.fixture(params=["host", "sandbox"])
async def hub(request, start_hub):
    if request.param == "host":
        return await start_hub(tools=FULL)
    need_program("bwrap", "apt install bubblewrap")
    sandbox = {"mode": "all", "backend": "bubblewrap", "workspaceAccess": "rw"}
    return await start_hub(tools=FULL, agents={"defaults": {"sandbox": sandbox}})


async def start(hub, line):
    (hub.workspace / "ready").unlink(missing_ok=True)
    job = await hub.call("exec", command=line, background=True)
    await eventually((hub.workspace / "ready").exists)
    return job.details["sessionId"]


async def test_nothing_more_runs_after_a_kill(hub):
    for name, line in HARD_LINES.items():
        killed = await hub.call("process", action="kill", sessionId=await start(hub, line))

        assert not (hub.workspace / "ran").exists(), name
        assert (killed.details["status"], killed.details["exitCode"]) == ("killed", 143)


async def test_nothing_more_runs_after_stop(hub):
    turn = asyncio.create_task(hub.chat(f"/run trap : TERM; {LINES['30 children']}"))
    await eventually((hub.workspace / "ready").exists)

    await hub.chat("/stop")

    await turn
    await hub.restart()  # This waits for every command to end.
    assert not (hub.workspace / "ran").exists()


async def test_nothing_more_runs_after_the_time_limit(hub):
    line = f"trap : TERM; {LINES['30 children']}"

    reply = await hub.call("exec", command=line, timeoutSeconds=1, yieldMs=60_000)

    assert reply.details["timedOut"]
    assert not (hub.workspace / "ran").exists()


async def test_a_program_may_tidy_up_while_its_shell_goes_no_further(start_hub):
    hub = await start_hub(tools=FULL)
    script = (
        "import signal, time; signal.signal(signal.SIGTERM, signal.default_int_handler)\n"
        "try: open('ready', 'w'); time.sleep(61)\n"
        "finally: time.sleep(0.1); open('tidied', 'w')"
    )
    job = await start(hub, f"trap : TERM; {shlex.join([sys.executable, '-c', script])}; echo > ran")

    await hub.call("process", action="kill", sessionId=job)

    assert (hub.workspace / "tidied").exists()
    assert not (hub.workspace / "ran").exists()
