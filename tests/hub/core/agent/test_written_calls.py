"""Calls that small models write as text, each in its family's format."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.core.agent.tool_call_repair import calls_in
from hub.core.providers.request import Answer, RawCall, TokenUsage
from tests.hub.core.agent.test_reply_text import streamed


def as_json(arguments, key="arguments"):
    return json.dumps({"name": "write", key: arguments})


def as_python(arguments):
    return f"write({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def as_gemma(arguments, quote):
    return f"call:write{{{','.join(f'{k}:{quote}{v}{quote}' for k, v in arguments.items())}}}"


def as_xml(arguments):
    parts = "".join(f"<parameter={k}>\n{v}\n</parameter>\n" for k, v in arguments.items())
    return f"<tool_call>\n<function=write>\n{parts}</function>\n</tool_call>"


FORMATS = {
    "hermes": lambda a: f"<tool_call>\n{as_json(a)}\n</tool_call>",
    "qwen after reasoning": lambda a: f"<think>Hm.</think>\n<tool_call>{as_json(a)}</tool_call>",
    "qwen xml": as_xml,
    "smollm": lambda a: f"<tool_call>[{as_json(a)}]</tool_call>",
    "llama json": lambda a: f"<|python_tag|>{as_json(a, 'parameters')}<|eom_id|>",
    "llama function": lambda a: f"<function=write>{json.dumps(a)}</function>",
    "llama python": lambda a: f"[{as_python(a)}]",
    "mistral list": lambda a: f"[TOOL_CALLS] [{as_json(a)}]",
    "mistral": lambda a: f"[TOOL_CALLS]write[ARGS]{json.dumps(a)}",
    "mistral with id": lambda a: f"[TOOL_CALLS]write[CALL_ID]a1b2c3d4e[ARGS]{json.dumps(a)}",
    "gemma 3": lambda a: f"```tool_code\nprint({as_python(a)})\n```",
    "gemma 4": lambda a: "<|tool_call>" + as_gemma(a, '<|"|>') + "<tool_call|>",
    "functiongemma": lambda a: f"<start_function_call>{as_gemma(a, '<escape>')}<end_function_call>",
    "openai": lambda a: f'{{"type": "function", "function": {as_json(a)}}}',
}
ARGUMENTS = {"path": "a.txt", "content": 'Say "hi", {then}\n<think>go</think>: 好'}


def read(text, *calls):
    return calls_in(Answer(text, calls, [], False, TokenUsage(0, 0)), ["write"])


@pytest.mark.parametrize("family", FORMATS)
def test_a_written_call_is_read_whole_and_never_shown(family):
    reply = FORMATS[family](ARGUMENTS)
    text, [made] = read(reply)
    assert (text, made.name, made.arguments, made.problem) == ("", "write", ARGUMENTS, None)
    assert streamed(reply)[0] == ""


@given(st.sampled_from(list(FORMATS)), st.text(max_size=12), st.data())
def test_a_call_that_is_cut_off_never_runs_with_part_of_its_arguments(family, content, data):
    arguments = {"path": "a.txt", "content": content}
    reply = FORMATS[family](arguments)
    assert read(reply)[1][0].arguments == arguments
    for made in read(reply[: data.draw(st.integers(0, len(reply)))])[1]:
        assert made.problem or made.arguments == arguments


@pytest.mark.parametrize(
    "reply",
    [
        '[write(n=1, on=true, rooms=["a"]), write(n=-2)]',
        '[TOOL_CALLS]write{"n":1,"on":true,"rooms":["a"]}[TOOL_CALLS]write{"n":-2}',
        '<|tool_call>call:write{n:1,on:true,rooms:[<|"|>a<|"|>]}<tool_call|>'
        "<|tool_call>call:write{n:-2}<tool_call|>",
        as_json({"n": 1, "on": True, "rooms": ["a"]}) + "; " + as_json({"n": -2}),
    ],
)
def test_several_calls_keep_their_order_and_types(reply):
    made = [call.arguments for call in read(reply)[1]]
    assert made == [{"n": 1, "on": True, "rooms": ["a"]}, {"n": -2}]


@pytest.mark.parametrize(
    "family", ["hermes", "smollm", "qwen xml", "llama json", "mistral", "gemma 4", "gemma 3"]
)
def test_a_call_after_words_goes_back_to_the_model_and_only_the_words_show(family):
    reply = "Let me see.\n" + FORMATS[family]({"path": "a.txt"})
    text, [made] = read(reply)
    assert (text.strip(), made.name, made.problem[:7]) == ("Let me see.", "write", "Not run")
    assert streamed(reply)[1] == "Let me see."
    assert "write" not in streamed(reply)[0]


@pytest.mark.parametrize(
    "reply",
    [
        f"Qwen writes:\n```\n<tool_call>{as_json({})}</tool_call>\n```",
        f"Qwen writes:\n<tool_call>{as_json({})}</tool_call>\nand then waits.",
        "Mistral begins with `[TOOL_CALLS]write{}`.",
        'write(path="a.txt")',
        "[len(x=1)]",
        '[write(path=open("a").read())]',
        "[link](https://example.org)",
    ],
)
def test_what_only_looks_like_a_call_stays_text(reply):
    assert read(reply) == (reply, [])


def test_a_copy_of_a_real_call_is_taken_out_of_the_text():
    text, [made] = read(FORMATS["hermes"]({"n": 1}), RawCall("1", "write", {"n": 1}))
    assert (text, made.id, made.problem) == ("", "1", None)


def test_a_very_long_name_is_answered_as_a_garbled_call():
    _, [made] = read('<tool_call>{"name":"' + "a" * 30_000 + "```")
    assert (len(made.name), made.problem[:7]) == (64, "Not run")
