import sqlite3
import time
from contextlib import closing

import pytest

from tests.support.automation import add, ended, history, step
from tests.support.programs import eventually

HOUR = {"wait": "1h"}


@pytest.fixture
async def hub(start_hub):
    return await start_hub(tools={"exec": {"mode": "full"}})


def note(word):
    return step("exec", command=f"echo {word} | tee -a log")


def noted(hub):
    return (hub.workspace / "log").read_text().split()


async def waiting(hub, tool, name, count=1):
    async def enough():
        return sum(bool(run["resumes"]) for run in await history(hub, tool, name)) == count

    await eventually(enough)


def end_the_waits(hub, seconds_ago):
    with closing(sqlite3.connect(hub.home.database)) as db, db:
        sql = "UPDATE automation_runs SET resumes = unixepoch() - ? WHERE resumes IS NOT NULL"
        db.execute(sql, (seconds_ago,))


async def test_a_run_goes_on_after_its_waits_with_the_results_from_before(hub):
    skipped = HOUR | {"if": "last.text == 'never'"}
    steps = [note("on"), {"wait": "0.05s"}, skipped, step("wait", seconds=0.05)]
    job = await add(hub, "cron", name="Lamp", at="0.01s", steps=steps, text="Was {{ last.text }}")

    await hub.hears("Was on")
    assert "then wait 1 hour if" in job["does"]


async def test_a_wait_outlasts_a_crash_and_no_step_runs_twice(hub_process):
    hub = await hub_process(tools={"exec": {"mode": "full"}})
    await add(hub, "cron", name="Lamp", every="1d", steps=[note("on"), HOUR, note("off")])
    run = (await hub.call("cron", action="run", name="Lamp")).details["run"]
    assert (run["status"], run["state"]) == ("waiting", "running")

    await hub.kill()
    end_the_waits(hub, seconds_ago=60)
    await hub.start()

    assert [run["status"] for run in await ended(hub, "cron", "Lamp")] == ["ok"]
    assert noted(hub) == ["on", "off"]


async def test_a_restart_keeps_the_end_of_a_wait_and_one_long_past_is_reported(hub):
    await add(hub, "cron", name="Lamp", every="1d", steps=[note("on"), HOUR, note("off")])
    run = (await hub.call("cron", action="run", name="Lamp")).details["run"]
    await hub.restart()
    assert await history(hub, "cron", "Lamp") == [run]

    await hub.stop()
    end_the_waits(hub, seconds_ago=7200)
    await hub.start()

    await hub.hears("The wait in step 2 ended over an hour before")
    assert noted(hub) == ["on"]


async def test_a_step_after_a_wait_reaches_the_houses_broker_right_after_a_start(
    house_hub, bystander
):
    steps = [HOUR, step("mqtt_publish", topic="lamp/set", payload="off")]
    await add(house_hub, "cron", name="Lamp", every="1d", steps=steps)
    await house_hub.call("cron", action="run", name="Lamp")
    await house_hub.stop()
    end_the_waits(house_hub, seconds_ago=1)
    await house_hub.start()

    assert await bystander.hears("lamp/set") == b"off"


@pytest.mark.parametrize("how", ["/stop", "stop", "pause", "update"])
async def test_a_wait_that_is_stopped_does_not_go_on_even_after_a_restart(hub, how):
    await add(hub, "cron", name="Lamp", every="1d", steps=[note("on"), HOUR, note("off")])
    await hub.call("cron", action="run", name="Lamp")

    if how == "/stop":
        await hub.chat("/stop", session="other")
        await waiting(hub, "cron", "Lamp")
        async with hub.follow() as events:
            await hub.chat("/stop", session="main")
            await eventually(lambda: "The job “Lamp” was stopped." in str(events))
    else:
        await hub.call(
            "cron", action=how, name="Lamp", **{"text": "New"} if how == "update" else {}
        )

    await hub.stop()
    end_the_waits(hub, seconds_ago=1)
    await hub.start()
    assert [run["status"] for run in await history(hub, "cron", "Lamp")] == ["stopped"]
    assert noted(hub) == ["on"]


async def test_stop_ends_a_run_that_has_yet_to_reach_its_wait(hub):
    slow = step("exec", command="touch began; sleep 600")
    job = await add(hub, "cron", name="Slow", at="0.01s", steps=[slow, HOUR, note("off")])
    await eventually((hub.workspace / "began").exists)

    await hub.chat("/stop", session=f"cron:{job['id']}")

    assert [run["status"] for run in await ended(hub, "cron", "Slow")] == ["stopped"]


@pytest.mark.parametrize("restart", [False, True])
async def test_a_waiting_run_holds_up_no_other_and_restart_replaces_it(hub, restart):
    steps = [HOUR | {"restart": restart}]
    await add(hub, "rule", name="Hall", when={"mqtt": "a"}, steps=steps, text="Off {{ event.n }}")
    for n in (1, 2):
        await hub.call("rule", action="run", name="Hall", event={"n": n})
    await waiting(hub, "rule", "Hall", 1 if restart else 2)

    await hub.stop()
    end_the_waits(hub, seconds_ago=1)
    await hub.start()

    first = "A newer run took over its wait." if restart else "Off 1"
    assert [run["summary"] for run in await ended(hub, "rule", "Hall", 2)] == ["Off 2", first]


async def test_a_clock_that_is_set_back_does_not_lengthen_a_wait(hub, monkeypatch):
    await add(hub, "cron", name="Lamp", every="1d", steps=[{"wait": "0.3s"}], text="Off")
    await hub.call("cron", action="run", name="Lamp")
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() - 86400)

    assert (await ended(hub, "cron", "Lamp"))[0]["summary"] == "Off"


async def test_a_start_with_a_clock_far_ahead_loses_no_wait_and_no_rule(hub, monkeypatch):
    await add(hub, "rule", name="Hall", when={"mqtt": "a"}, until="2d", steps=[HOUR], text="Off")
    await add(hub, "rule", name="Post", when={"mqtt": "b"}, until="2d", text="Post")
    run = (await hub.call("rule", action="run", name="Hall")).details["run"]
    hub.core.retention.tick()
    now = time.time

    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time", lambda: now() + 365 * 86400)
        await hub.restart()
        await add(hub, "cron", every="1d", text="Adding a job clears out what is finished")

    rules = (await hub.call("rule", action="list")).details["items"]
    assert [rule["enabled"] for rule in rules] == [True, True]
    assert await history(hub, "rule", "Hall") == [run]


async def test_rights_are_judged_again_after_a_wait(hub):
    await add(hub, "cron", name="Lamp", every="1d", steps=[HOUR, note("off")])
    await hub.call("cron", action="run", name="Lamp")
    hub.configure(tools={"deny": ["exec"]})
    await hub.stop()
    end_the_waits(hub, seconds_ago=1)
    await hub.start()

    assert (await ended(hub, "cron", "Lamp"))[0]["status"] == "failed"
    assert not (hub.workspace / "log").exists()


async def test_another_wait_before_an_approved_step_asks_again(start_hub):
    hub = await start_hub()
    asked = await hub.call("cron", name="Lamp", when="daily at 8", steps=[HOUR, note("off")])
    await hub.approve(asked.approval_id)

    await hub.call("cron", action="update", name="Lamp", steps=[{"wait": "18h"}, note("off")])

    [request] = await hub.approvals()
    assert "wait 18 hours" in request["action"]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"wait": "soon"}, "Step 1: 'soon' is not a length of time"),
        ({"wait": 0}, "longer than nothing"),
        ({"wait": "31d"}, "at most 30 days"),
        ({"wait": "1m", "tool": "exec"}, "write a step as"),
        ({}, "write a step as"),
    ],
)
async def test_a_wait_that_cannot_work_is_refused(hub, wrong, cause):
    assert cause in (await hub.call("cron", when="in 1 hour", steps=[wrong], text="Hi")).text


async def test_pausing_a_one_off_job_ends_its_wait(hub):
    await add(hub, "cron", name="Lamp", at="0.01s", steps=[HOUR, note("off")])
    await waiting(hub, "cron", "Lamp")

    await hub.call("cron", action="pause", name="Lamp")

    assert [run["status"] for run in await history(hub, "cron", "Lamp")] == ["stopped"]
