"""Home Assistant reports success for a call that changed nothing, so the devices are looked at."""

from tests.support.automation import add, ended, step
from tests.support.house import connect
from tests.support.programs import eventually

LOCK = "lock.front_door"


async def becomes(hub, house, state):
    await house._set(LOCK, (state, house.states[LOCK][1]))

    async def is_known():
        return state in (await hub.call("home_states", query=LOCK)).text.lower()

    await eventually(is_known)


async def lock(hub):
    args = {"service": "lock.lock", "entity": LOCK}
    return (await hub.http.post("/tools/invoke", json={"tool": "home_call", "args": args})).json()


async def test_a_door_counts_as_locked_only_once_its_lock_says_so(start_hub, house, monkeypatch):
    monkeypatch.setattr("tools.home.confirmation.BRIEF_SECONDS", 0.05)
    hub, tried = await start_hub(), []
    await connect(hub, house)
    asked = await hub.call("home_call", service="lock.lock", entity=LOCK)
    await hub.approve(asked.approval_id, "always")
    await becomes(hub, house, "unlocked")
    assert (await lock(hub))["state"] == "done"

    async def accept_and_do_nothing(*call):
        tried.append(call)

    house._call = accept_and_do_nothing
    await becomes(hub, house, "unavailable")
    absent = await lock(hub)
    await becomes(hub, house, "unlocked")
    slow = await lock(hub)
    steps = [step("home_call", service="lock.lock", entity=LOCK)]
    await add(hub, "cron", name="Night", at="0.05s", steps=steps, text="Door locked")
    await eventually(lambda: len(tried) == 3)
    await becomes(hub, house, "jammed")

    assert (absent["state"], slow["state"]) == ("failed", "running")
    assert "Not reached" in absent["result"]["content"][0]["text"]
    assert "Not confirmed" in slow["result"]["content"][0]["text"]
    [run] = await ended(hub, "cron", "Night")
    assert run["status"] == "failed" and "jammed" in run["summary"].lower()
