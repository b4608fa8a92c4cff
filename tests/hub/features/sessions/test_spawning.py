import asyncio

from tests.support.callers import notices, person, says, uses, write
from tests.support.model import Fail, call
from tests.support.programs import eventually


async def never(_):
    await asyncio.Event().wait()


def limits(**subagents):
    return {"defaults": {"subagents": subagents}}


async def test_a_denied_tool_is_neither_offered_to_a_subagent_nor_run(start_hub, model):
    hub = await start_hub(tools={"deny": ["group:web"]})
    model.script(call("fetch", url=f"{hub.url}/healthz"), lambda request: request.last_result)

    await hub.call("session_spawn", task="Fetch it")

    assert 'tools.deny has "group:web"' in (await hub.hears("finished"))["text"]
    assert "fetch" not in model.requests[0].tools and "memory_save" in model.requests[0].tools


async def test_another_agent_as_subagent_has_no_more_than_its_parent(start_hub, model):
    main = {"tools": {"deny": ["memory_save"]}}
    loose = {"tools": {"exec": {"mode": "full"}}}
    hub = await start_hub(agents={"entries": {"main": main, "loose": loose}})
    assert "allowAgents" in (await hub.call("session_spawn", task="x", agentId="loose")).text
    hub.configure(agents=limits(allowAgents=["loose"]))
    model.script(call("memory_save", text="x"), lambda request: request.last_result)

    await hub.call("session_spawn", task="Save it", agentId="loose")

    assert "not allowed" in (await hub.hears("finished"))["text"]
    assert {"memory_save", "exec", "session_spawn"}.isdisjoint(model.requests[0].tools)
    assert "memory_search" in model.requests[0].tools


async def test_a_groups_subagent_sees_nothing_private_and_reports_to_the_group(start_hub, model):
    hub = await start_hub()
    write(hub.workspace / "USER.md", "Ada has asthma.")
    write(hub.workspace / "MEMORY.md", "Safe: 4711.")
    model.script(call("memory_search", query="safe"), "Nothing found")

    await uses(hub, person("ada", owner=True, group="family"), "session_spawn", task="Look")

    (report,) = await eventually(lambda: notices(hub, "telegram"))
    assert report.address.chat == "family" and "Nothing found" in report.text
    assert "asthma" not in model.requests[-1].text and "4711" not in model.requests[-1].text


async def test_depth_is_bounded_and_every_level_reports_to_the_first_chat(start_hub, model):
    hub = await start_hub(agents=limits(maxSpawnDepth=2))
    model.default = lambda r: (
        r.last_result if r.follows_result else call("session_spawn", task="Go")
    )

    await hub.call("session_spawn", task="Go")

    await eventually(lambda: len(notices(hub)) == 2)
    assert sorted("not allowed" in notice.text for notice in notices(hub)) == [False, True]
    assert {notice.address.chat for notice in notices(hub)} == {"agent:main:main"}
    assert "running" not in await hub.chat("/subagents")


async def test_their_number_is_bounded_and_stopping_one_makes_room(start_hub, model):
    hub = await start_hub(agents=limits(maxChildrenPerAgent=2, maxConcurrent=3))
    model.default, phone = never, person("ada", owner=True)
    first = (await hub.call("session_spawn", task="One")).details["runId"]
    await hub.call("session_spawn", task="Two", label="flights")

    assert "maxChildrenPerAgent" in (await hub.call("session_spawn", task="Three")).text
    assert (await uses(hub, phone, "session_spawn", task="Three")).ok
    assert "maxConcurrent" in (await uses(hub, phone, "session_spawn", task="Four")).text
    assert (await hub.chat("/subagents")).count("running") == 3

    assert await hub.chat(f"/subagents stop {first}") == f"Stopped {first}."
    assert "Stopped" in (await hub.call("session_spawn", stop="flights")).text
    assert (await hub.chat("/subagents")).count("running") == 1
    assert len(hub.core.agent.turns.open()) == 1
    assert (await hub.call("session_spawn", task="Five")).ok
    assert notices(hub) == []


async def test_others_can_neither_list_nor_stop_the_owners_subagents(start_hub, model):
    hub = await start_hub()
    model.default = never
    run = (await hub.call("session_spawn", task="Find a lawyer")).details["runId"]

    assert await says(hub, person("kim"), "/subagents") == "No sub-agents."
    assert "no sub-agent" in await says(hub, person("kim"), f"/subagents stop {run}")
    await says(hub, person("kim"), "/subagents stop all")

    assert "running" in await hub.chat("/subagents")


async def test_stop_a_time_limit_and_a_failure_are_each_reported_once(start_hub, model):
    hub = await start_hub()
    model.default = lambda r: Fail(401, "bad key") if r.question == "Fail" else never(r)

    await hub.call("session_spawn", task="Slow", runTimeoutSeconds=0.2)
    await hub.hears("ran out of time")
    await hub.call("session_spawn", task="Fail")
    await hub.hears("failed")
    await hub.call("session_spawn", task="Endless")
    await hub.chat("/stop")
    await eventually(lambda: len(notices(hub)) == 3)
    await hub.restart()

    assert "`Endless` was stopped" in notices(hub)[2].text
    assert "running" not in await hub.chat("/subagents")
    assert len(notices(hub)) == 3 and hub.core.agent.turns.open() == []


async def test_a_subagent_waits_for_approval_across_a_restart(start_hub, model):
    hub = await start_hub()
    model.script(call("exec", command="touch made"), "Made it")
    await hub.call("session_spawn", task="Make a file", cleanup="delete")
    (request,) = await eventually(hub.approvals)

    await hub.restart()
    assert notices(hub) == [] and not (hub.workspace / "made").exists()
    await hub.approve(request["id"])

    await hub.hears("Made it")
    assert (hub.workspace / "made").exists() and len(notices(hub)) == 1
    assert "subagent" not in (await hub.call("session_list")).text


async def test_a_finished_subagent_set_to_work_again_counts_and_stops(start_hub, model):
    hub = await start_hub(agents=limits(maxChildrenPerAgent=1))
    model.script("Done")
    await hub.call("session_spawn", task="One", label="flights")
    await hub.hears("finished")
    model.default = never

    await hub.call("session_send", label="flights", message="More", timeoutSeconds=0)

    assert "running" in await hub.chat("/subagents")
    assert "maxChildrenPerAgent" in (await hub.call("session_spawn", task="Two")).text
    await hub.chat("/stop")
    await eventually(lambda: hub.core.agent.turns.open() == [])
