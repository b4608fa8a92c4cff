"""The caller, the model, the transcript, the audit and the metrics agree on how a call ended."""

import pytest

from tests.support.automation import add, step
from tests.support.model import call
from tests.support.programs import eventually


@pytest.fixture
async def hub(start_hub):
    return await start_hub(tools={"exec": {"mode": "full"}, "deny": ["browser"]})


async def invoke(hub, tool, **args):
    response = await hub.http.post("/tools/invoke", json={"tool": tool, "args": args})
    return response.status_code, response.json()


async def audited(hub, tool="exec"):
    calls = (await hub.http.get(f"/api/audit?tool={tool}")).json()["calls"]
    return [(each["outcome"], each["state"]) for each in reversed(calls)]


async def test_a_command_that_fails_still_answers_with_its_result_and_says_failed(hub):
    status, body = await invoke(hub, "exec", command="exit 1")
    _, slow = await invoke(hub, "exec", command="sleep 60", timeoutSeconds=0.05)
    denied_status, denied = await invoke(hub, "browser", action="status")

    assert (status, body["ok"], body["state"]) == (200, True, "failed")
    assert body["result"]["details"]["exitCode"] == 1
    assert (slow["state"], denied_status, denied["error"]["state"]) == ("failed", 404, "refused")
    assert await audited(hub) == [("failed", "failed")] * 2
    assert await audited(hub, "browser") == [("denied", "refused")]
    metrics = (await hub.http.get("/metrics")).text
    assert 'nodehub_tool_calls_total{status="failed",tool="exec"} 2.0' in metrics
    assert 'status="done",tool="exec"' not in metrics


async def test_a_background_command_is_running_until_it_ends_and_unknown_after_a_restart(hub):
    _, first = await invoke(hub, "exec", command="sleep 60", background=True)
    await invoke(hub, "exec", command="sleep 60", background=True)
    assert first["state"] == "running"
    assert await audited(hub) == [("running", "running")] * 2

    await hub.call("process", action="kill", sessionId=first["result"]["details"]["sessionId"])

    async def is_stopped():
        return (await audited(hub))[0] == ("stopped", "stopped")

    await eventually(is_stopped)
    assert 'status="stopped",tool="exec"} 1.0' in (await hub.http.get("/metrics")).text
    await hub.stop()
    await hub.start()
    assert (await audited(hub))[1] == ("unknown", "unknown")


async def test_the_model_the_transcript_and_the_chat_are_told_of_a_failed_command(hub, model):
    model.script(call("exec", command="echo fine; exit 1"), "It went wrong.")

    await hub.chat("Try it")

    assert model.requests[-1].last_result.startswith("[Outcome: failed]")
    messages = (await hub.http.get("/api/transcript")).json()["messages"]
    assert [each["state"] for each in messages if each["role"] == "tool"] == ["failed"]
    assert (await hub.chat("/run exit 1")).endswith("It failed.")


async def test_work_that_outlasts_a_restart_is_followed_to_its_end(start_hub, model, monkeypatch):
    monkeypatch.setattr("hub.features.automation.service.RUN_NOW_WAIT", 0.01)
    hub, tools = await start_hub(), ("message", "session_spawn", "cron")
    model.script(call("exec", command="touch a"), "Made it")
    await add(hub, "cron", name="Ask", every="1d", steps=[step("exec", command="touch {{ 1 }}")])
    await hub.call("message", message="Hello")
    await hub.call("session_spawn", task="Make a file")
    await hub.call("cron", action="run", id="Ask")

    async def two_requests():
        return len(await hub.approvals()) == 2

    async def all_are(state):
        return {(await audited(hub, tool))[-1][1] for tool in tools} == {state}

    await eventually(two_requests)
    await hub.restart()
    assert await all_are("running")
    for request in await hub.approvals():
        await hub.approve(request["id"])

    await hub.hears("Made it")
    await eventually(lambda: all_are("done"))
