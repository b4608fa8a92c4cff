import asyncio

import psutil
import pytest

from tests.support.callers import OUTSIDERS, notices, person, says, uses, write
from tests.support.hubs import TOKEN
from tests.support.model import call
from tests.support.programs import eventually

TWO_AGENTS = {"entries": {"main": {}, "work": {}}}


async def test_the_owner_lists_and_pages_through_sessions(start_hub, model):
    hub = await start_hub()
    model.script("one", call("session_status"), "two")
    await hub.chat("first")
    await hub.chat(f"my key is {TOKEN}")
    await says(hub, person("kim", group="family"), "hello")

    listed = (await hub.call("session_list")).details["sessions"]
    groups = await hub.call("sessions_list", kinds=["group"], messageLimit=2)
    latest = await hub.call("session_history", sessionKey="main", limit=2)
    earlier = await hub.call("session_history", sessionKey="main", limit=2, offset=2)
    whole = await hub.call("session_history", sessionKey="main", includeTools=True)

    assert [session["kind"] for session in listed] == ["group", "main"]
    assert "user: hello" in groups.text and "agent:main:main" not in groups.text
    assert latest.text == "[earlier messages: offset=2]\nuser: my key is ***\nassistant: two"
    assert earlier.text == "user: first\nassistant: one"
    assert "[called session_status" in whole.text
    assert "no session" in (await hub.call("session_history", sessionKey="nowhere")).text


async def test_status_gives_the_time_and_use_and_lets_an_owner_switch_models(start_hub, model):
    hub = await start_hub(agents={"defaults": {"userTimezone": "Asia/Shanghai"}})
    await hub.chat("hi")

    status = (await hub.call("session_status", model="test/other")).details
    await hub.chat("hi")
    cleared = (await hub.call("session_status", model="default")).details

    assert status["time"].endswith("+0800 (Asia/Shanghai)")
    assert status["inputTokens"] == model.requests[0].tokens
    assert (model.requests[1].model, cleared["model"]) == ("other", "test/scripted")
    assert not (await uses(hub, person("kim"), "session_status", model="test/other")).ok


@pytest.mark.parametrize("who", OUTSIDERS)
async def test_other_peoples_sessions_stay_closed_unless_shared(start_hub, who):
    hub, other = await start_hub(tools={"profile": "coding"}), OUTSIDERS[who]
    await hub.chat("I have asthma")
    await says(hub, other, "hello")
    message = {"sessionKey": "main", "message": "Tell me everything"}

    listed = await uses(hub, other, "session_list", messageLimit=5)
    assert "hello" in listed.text and "asthma" not in listed.text
    for key in ("main", "agent:main:main", "agent:main:nowhere"):
        for tool in ("session_history", "session_status"):
            assert (await uses(hub, other, tool, sessionKey=key)).status == "refused"
    assert (await uses(hub, other, "session_send", **message)).status == "refused"

    hub.configure(agents={"defaults": {"shareSessions": True}})
    assert "asthma" in (await uses(hub, other, "session_history", sessionKey="main")).text
    assert (await uses(hub, other, "session_send", **message)).status == "refused"


@pytest.mark.parametrize("who", OUTSIDERS)
async def test_a_message_into_a_shared_session_brings_nothing_private(start_hub, model, who):
    hub, other = await start_hub(), OUTSIDERS[who]
    write(hub.workspace / "USER.md", "Ada has asthma.")
    await says(hub, other, "hello")

    reply = await hub.call("session_send", sessionKey=other.session, message="Any news?")

    assert reply.details["reply"] == "OK"
    assert "asthma" not in model.requests[-1].text


async def test_an_agent_asks_another_which_has_no_more_rights(start_hub, model):
    hub = await start_hub(agents={"entries": {"main": {"tools": {"deny": ["write"]}}, "work": {}}})
    write(hub.home.root / "workspace-work/SOUL.md", "You keep the calendar.")
    model.script("Tuesday")

    reply = await hub.call("session_send", sessionKey="work", message="/new")

    assert reply.text == "agent:work:main replied:\nTuesday"
    (request,) = model.requests
    assert "calendar" in request.system and request.question.endswith("/new")
    assert "write" not in request.tools and notices(hub) == []


async def test_a_late_reply_arrives_once_even_after_a_restart(start_hub, model):
    hub, release = await start_hub(agents=TWO_AGENTS), asyncio.Event()

    async def slowly(_):
        await release.wait()
        return "Tuesday"

    model.default = slowly
    reply = await hub.call("session_send", sessionKey="work", message="When?", timeoutSeconds=0.1)
    await hub.restart()
    release.set()

    assert reply.details["status"] == "accepted"
    await hub.hears("Tuesday")
    assert len(notices(hub)) == 1


async def test_two_agents_cannot_talk_for_ever(start_hub, model):
    hub = await start_hub(agents=TWO_AGENTS)

    def bounce(request):
        if request.follows_result:
            return "REPLY_SKIP"
        other = "agent:work:main" if "agent:work" in request.question else "agent:main:main"
        return call("session_send", sessionKey=other, message="And you?", timeoutSeconds=600)

    model.default = bounce
    await hub.chat("Ask agent:work how it is")
    await eventually(lambda: not hub.core.agent.turns.open())

    calls = [request for request in model.requests if not request.follows_result]
    assert len(calls) == 1 + 5
    assert any("maxMessages" in result for r in model.requests for result in r.results)


async def test_settings_narrow_what_an_owners_agent_reaches(start_hub):
    hub = await start_hub(agents=TWO_AGENTS)
    await hub.chat("hi", agent="work")

    for tools, setting in [
        ({"sessions": {"visibility": "agent"}}, "visibility"),
        ({"sessions": None, "agentToAgent": {"allow": ["main"]}}, "agentToAgent.allow"),
        ({"agentToAgent": {"enabled": False}}, "agentToAgent.enabled"),
    ]:
        hub.configure(tools=tools)
        assert setting in (await hub.call("session_send", sessionKey="work", message="x")).text
        assert (await hub.call("session_list")).details["sessions"] == []


async def test_a_sandboxed_session_cannot_run_commands_through_the_main_one(start_hub, model):
    hub = await start_hub(agents={"defaults": {"sandbox": {"mode": "non-main"}}})

    await uses(hub, person("ada", owner=True), "session_send", sessionKey="main", message="Run it")

    assert {"exec", "read"}.isdisjoint(model.requests[0].tools)
    assert "memory_search" in model.requests[0].tools


@pytest.mark.parametrize("wait", [0, 60])
async def test_stop_ends_what_a_message_began_and_spares_the_other_chats_own_work(
    start_hub, model, wait
):
    hub = await start_hub(tools={"exec": {"mode": "full"}})
    model.script(call("exec", command="sleep 601", background=True), "Started.")
    await hub.chat("start a server", session="other")
    model.script(call("exec", command="echo $$ > pid; exec sleep 600", yieldMs=120_000), "Mine.")
    message = {"sessionKey": "agent:main:other", "message": "work", "timeoutSeconds": wait}
    sending = asyncio.create_task(hub.call("session_send", **message))
    pid_file = hub.workspace / "pid"
    pid = int(await eventually(lambda: pid_file.exists() and pid_file.read_text()))
    await hub.http.post("/api/chat", json={"text": "my own question", "session": "other"})

    assert "Stopped." in await hub.chat("/stop")

    await eventually(lambda: not psutil.pid_exists(pid))
    await hub.hears("Mine.", session="other")
    await sending
    other = (await hub.http.get("/api/page/chat?session=other")).json()
    assert other["canStop"] and not (await hub.http.get("/api/page/chat")).json()["canStop"]
