import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.core.agent.text_tool_calls import may_be_a_call
from hub.core.agent.tool_call_repair import calls_in
from hub.core.providers.request import Answer, RawCall, TokenUsage
from tests.support.model import Call, CutOff, Fail, call
from tests.support.programs import eventually

READ = '{"name":"read","arguments":{"path":"a.txt"}}'


@pytest.fixture
async def hub(start_hub):
    hub = await start_hub(tools={"exec": {"mode": "full"}})
    (hub.workspace / "a.txt").write_text("the original")
    return hub


@pytest.mark.parametrize(
    "wrap", ["{}", "```json\n{}\n```", "<tool_call>\n{}\n</tool_call>", "[{}]"]
)
async def test_a_call_written_as_the_whole_reply_runs_and_is_not_shown(hub, model, wrap):
    model.script(wrap.format(READ), lambda request: request.last_result)

    async with hub.follow() as events:
        assert "the original" in await hub.chat("read it")
        await eventually(lambda: events[-1]["type"] == "ended")

    assert "arguments" not in "".join(event["text"] for event in events if event["type"] == "text")


async def test_a_call_written_as_text_still_passes_policy(hub, model):
    hub.configure(tools={"deny": ["read"]})
    model.script(READ, lambda request: request.last_result)
    assert "not allowed" in await hub.chat("read it")


@pytest.mark.parametrize(
    "text", [f"You would send {READ}", f"{READ} is how.", '{"name":"Ada","arguments":{}}']
)
async def test_json_that_is_only_talked_about_stays_text(hub, model, text):
    model.script(text)
    assert await hub.chat("how?") == text
    assert len(model.requests) == 1


@pytest.mark.parametrize("api", ["openai-completions", "anthropic-messages"])
async def test_cut_off_arguments_change_nothing_and_the_model_is_told(hub, model, api):
    hub.configure(models={"providers": {"test": model.provider(api)}})
    model.script(CutOff(Call("write", '{"path":"a.txt","content":"hal')))

    await hub.chat("write it")

    assert (hub.workspace / "a.txt").read_text() == "the original"
    assert "cut off" in model.requests[1].last_result


async def test_doubled_arguments_and_doubled_calls_run_once(hub, model):
    arguments = '{"command":"echo x >> log"}'
    model.script([Call("exec", arguments * 2, id="same"), Call("exec", arguments, id="same")])

    assert await hub.chat("log it") == "OK"
    assert (hub.workspace / "log").read_text() == "x\n"


async def test_a_model_that_reuses_one_id_breaks_nothing(hub, model):
    model.script(*(Call("exec", json.dumps({"command": f"echo {n}"}), id="0") for n in "ab"))
    assert await hub.chat("go") == "OK"
    assert [result[0] for result in model.requests[-1].results] == ["a", "b"]


async def test_wrong_arguments_are_answered_with_the_right_ones(hub, model):
    model.script(call("exec", line="ls"), lambda request: request.last_result)
    assert "It takes: command" in await hub.chat("go")


@pytest.mark.parametrize(
    ("step", "most"),
    [
        (lambda n: call("no_such_tool"), 3),
        (lambda n: call("read", path=f"missing-{n}"), 6),
        (lambda n: call("read", path="a.txt"), 8),
        (lambda n: call("exec", command=f"echo {n}"), 10),
    ],
)
async def test_a_model_that_loops_is_stopped_and_the_person_told(hub, model, step, most):
    hub.configure(agents={"defaults": {"maxSteps": 10}})
    numbers = itertools.count()
    model.default = lambda _: step(next(numbers))

    assert (await hub.chat("go")).startswith("I stopped")
    assert len(model.requests) == most


async def test_a_model_with_no_tool_support_still_chats_and_says_so_once(hub, model):
    model.script(call("read", path="a.txt"))
    await hub.chat("first")
    model.default = lambda r: Fail(400, "tiny does not support tools") if r.tools else "Hello."

    assert "does not support tools" in await hub.chat("hi")
    assert await hub.chat("hi again") == "Hello."
    assert model.requests[-1].results == []


def mended(text="", arguments=None):
    calls = [] if arguments is None else [RawCall("1", "write", arguments)]
    return calls_in(Answer(text, calls, [], False, TokenUsage(0, 0)), ["write"])


objects = st.dictionaries(st.text(max_size=5), st.text(max_size=10) | st.integers(), min_size=1)


@given(objects, st.data())
def test_no_prefix_of_arguments_is_ever_taken_for_the_whole(arguments, data):
    whole = json.dumps(arguments)
    cut = data.draw(st.integers(1, len(whole) - 1))
    assert mended(arguments=whole)[1][0].arguments == arguments
    assert mended(arguments=whole[:cut])[1][0].problem
    assert mended(arguments=whole + whole[:cut])[1][0].problem


@given(objects, st.sampled_from([None, 2]), st.data())
def test_no_part_of_a_written_call_is_streamed(arguments, indent, data):
    text = json.dumps({"name": "write", "arguments": arguments}, indent=indent)
    assert mended(text)[1][0].arguments == arguments
    assert may_be_a_call(text[: data.draw(st.integers(0, len(text)))])


async def test_a_call_that_is_meant_twice_runs_twice(hub, model):
    model.script([call("write", path="switch", content=state) for state in ("on", "off", "on")])
    await hub.chat("flick it")
    assert (hub.workspace / "switch").read_text() == "on"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<tool_call>{"name":"write","arguments":{"path":"a.txt","content":"hal', "Not run"),
        ('{"name":"write","arguments":{"path":"a.txt","content":"hal', "Not run"),
        (f"Let me look.\n<tool_call>{READ}</tool_call>", "Not run"),
        ("<tool_call><function=read><parameter=path>a.txt</parameter></function>", "Not run"),
        ('{"name":"read_file","arguments":{"path":"a.txt"}}', "There is no tool"),
    ],
)
async def test_a_garbled_call_goes_back_to_the_model_not_to_the_person(hub, model, text, words):
    model.script(text, "Sorry.")
    assert await hub.chat("go") == "Sorry."
    assert words in model.requests[1].last_result
    assert (hub.workspace / "a.txt").read_text() == "the original"


async def test_repeating_a_check_between_real_changes_is_no_loop(hub, model):
    for number in range(5):
        model.script(call("write", path=f"{number}.txt", content="x"), call("read", path="missing"))
    assert await hub.chat("keep trying") == "OK"


def test_a_flood_of_calls_is_cut_short():
    flood = [RawCall(str(number), "write", {"path": number}) for number in range(300)]
    calls = calls_in(Answer("", flood, [], False, TokenUsage(0, 0)), ["write"])[1]
    assert [bool(made.problem) for made in calls] == [False] * 32 + [True]
