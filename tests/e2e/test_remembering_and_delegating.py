import asyncio

import pytest

from tests.support.model import call
from tests.support.programs import eventually


def repeat_result(request):
    return request.last_result


async def test_a_fact_saved_before_a_crash_is_found_after_it_in_both_languages(hub_process, model):
    hub = await hub_process()
    facts = {
        "Where is the spare key?": "The spare key is under the blue flowerpot.",
        "备用钥匙在哪里？": "备用钥匙在厨房NAS旁边",
    }
    for fact in facts.values():
        model.script(call("memory_save", text=fact), "Noted.")
        await hub.chat(f"Remember: {fact}")

    await hub.kill()
    await hub.start()

    for question, fact in facts.items():
        model.script(call("memory_search", query=question), repeat_result)
        assert fact in await hub.chat(question, session="next-week")


def researching(release):
    async def step(request):
        if request.question == "Compare heat pumps":
            if not request.follows_result:
                return call("memory_save", text="Looked at heat pumps")
            await release.wait()
            return "The Aero 5 is quietest."
        if request.question == "Have a helper look into heat pumps" and not request.follows_result:
            return call("session_spawn", task="Compare heat pumps")
        return "Chatting."

    return step


async def test_a_subagents_answer_arrives_while_its_parent_keeps_chatting(start_hub, model):
    hub, release = await start_hub(), asyncio.Event()
    model.default = researching(release)

    await hub.chat("Have a helper look into heat pumps")
    assert await hub.chat("Meanwhile, how are you?") == "Chatting."
    assert "running" in await hub.chat("/subagents")
    release.set()

    await hub.hears("The Aero 5 is quietest.")
    await hub.chat("Which one was that?")
    assert model.requests[-1].text.count("The Aero 5 is quietest.") == 1


async def test_a_subagent_outlives_a_crash_and_reports_once(hub_process, model):
    hub, release = await hub_process(), asyncio.Event()
    model.default = researching(release)
    await hub.chat("Have a helper look into heat pumps")
    await eventually(lambda: any("Saved in" in request.text for request in model.requests))

    await hub.kill()
    release.set()
    await hub.start()
    await hub.hears("The Aero 5 is quietest.")
    await hub.restart()

    history = await hub.call("session_history", sessionKey="main")
    assert history.text.count("The Aero 5 is quietest.") == 1
    assert not any("Already in" in request.text for request in model.requests)


@pytest.mark.timeout(900)
async def test_500_turns_never_overflow_a_window_of_8000_tokens(start_hub, model):
    hub = await start_hub(models={"providers": {"test": model.provider(contextWindow=8000)}})
    hub.configure(agents={"defaults": {"toolSelection": "all"}})
    model.window = 8000

    def converse(request):
        if not request.tools:
            return "They talked about the garden. " * 20
        if request.question.startswith("Note") and not request.follows_result:
            return call("memory_save", text=request.question)
        return f"About {request.question[:9]}: " + "it grows well. " * 8

    model.default = converse
    questions = [
        f"{'Note' if number % 25 == 0 else 'Turn'} {number:04} "
        + "The garden 花园. " * (number % 9)
        for number in range(500)
    ]
    for question in questions:
        assert (await hub.chat(question)).startswith(f"About {question[:9]}")

    assert model.refused == []
    assert any("Summary of the conversation" in request.text for request in model.requests)
    stored = hub.core.sessions.transcript("agent:main:main", limit=5000)
    asked = [entry.message.text.strip() for entry in stored if entry.message.role == "user"]
    assert asked == [question.strip() for question in questions]
