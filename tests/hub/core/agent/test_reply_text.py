"""What of a reply reaches a person, whole and streamed."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.core.agent.events import TextDropped, TextStreamed
from hub.core.agent.reply_stream import ReplyStream
from hub.core.agent.reply_text import for_person, without_reasoning
from hub.core.agent.text_tool_calls import may_be_a_call

OPENED = [
    "<think>ponder</think>Hi",
    "\n<THINKING>\nponder\n</THINKING>\n\nHi",
    "<think>ponder<final>Hi</final>",
    "<think>ponder, in <final> tags</think>\n<final>Hi</final>",
    "<think>ponder `</think>` ponder</think>Hi",
    "<think>ponder\n```\nponder</think>Hi",
    "<think>ponder</think><think>ponder</think>Hi",
    "<think>\n\n</think>\n\nHi</think>",
    "<thought>ponder</thought>Hi",
    "[THINK]ponder[/THINK]Hi",
    "◁think▷ponder◁/think▷Hi",
    "<|channel>thought\nponder<channel|>Hi",
    "<|channel|>analysis<|message|>ponder<|end|><|start|>assistant<|channel|>final<|message|>Hi",
    "Hi\n<think>ponder, and cut off",
    "Hi <think>ponder</think>",
    "<final>Hi</final>",
    "<tool_response>\nHi\n</tool_response>",
    "Hi</tool_response>",
    "Hi<|im_end|>",
    "[Situation:\nIt is noon.]\n\nHi",
    "[Situation:\nIt is noon.\n\nHi",
    "Hi\n\n[Situation:\nIt is noon.]",
]
UNOPENED = [
    "ponder</think>Hi",
    "ponder\n\nponder.\n</think>\n\nHi",
    "ponder </think> Hi",
    'ponder "this"</thinking>Hi',
    "ponder <think> ponder\n</think>\nHi",
    "想一想</think>Hi",
    "ponder.\n<final>Hi</final>",
]
QUOTED = [
    "Use `<think>` and `</think>`.",
    "It writes `<think>ponder</think>Hi`, you see.",
    "Like so:\n```xml\n<think>ponder</think>\n<final>Hi</final>\n```\nThat is all.",
    "The <think> tag opens it, and </think> closes it.",
    "It ends at </think>, always.",
    'It ends at "</think>" and so on.',
    'It wrote "<think>ponder</think>" first.',
    "<think> is a tag of some models.",
    "模型用<think>和</think>包住推理。",
    "推理以</think>标签结束。",
    "Answers go in <final> and </final>.",
    "A result comes in <tool_response> tags, and [Situation: ...] is the hub's.",
    "1 < 2, a[0] and <b>bold</b>",
    "Answer NO_REPLY to send nothing.",
    "The token is `NO_REPLY`.",
    "NO_REPLY is a token.",
    "No reply came from no_reply@example.org",
    "No reply.",
    "Set NO_REPLY_ADDRESS",
    "Send mail to NO_REPLY",
    "It came from **NO_REPLY**.",
    "把邮件发给NO_REPLY",
    "So:\n```\nmode = NO_REPLY\n```",
]
SILENT = [
    *("NO_REPLY", " NO_REPLY.\n", "**NO_REPLY**", "`NO_REPLY`", '"NO_REPLY"', "[NO_REPLY]"),
    *("no_reply", "NO REPLY", r"NO\_REPLY", "_NO_REPLY_", "```\nNO_REPLY\n```", "NO_REPLY 👍"),
    *('{"action": "NO_REPLY"}', "NO_REPLY\nNO_REPLY", "<think>ponder</think>NO_REPLY"),
    *("<final>NO_REPLY</final>", "**HEARTBEAT_OK**", "HEARTBEAT_OK, all is well.", "REPLY_SKIP"),
]
BESIDE_WORDS = [
    ("All is well.\n\nNO_REPLY", "All is well."),
    ("All is well. **NO_REPLY**", "All is well."),
    ("All is well NO_REPLY", "All is well"),
    ("All is well.\n```\nNO_REPLY\n```", "All is well."),
    ("NO_REPLY - All is well.", "All is well."),
    ("NO_REPLYAll is well.", "All is well."),
    ("All is well. NO_REPLY. Bye.", "All is well. Bye."),
    ("一切正常。NO_REPLY", "一切正常。"),
    ("Full. " * 60 + "HEARTBEAT_OK", ("Full. " * 60).strip()),
]


def delivered(reply):
    return for_person(without_reasoning(reply))


def streamed(pieces, wait=0):
    """Every text that was published, and what of it still stands at the end."""
    events = []
    turn = SimpleNamespace(id=1, caller=None)

    async def write():
        stream = ReplyStream(SimpleNamespace(publish=events.append), turn, wait)
        for piece in pieces:
            stream.text(piece)
        stream.close()
        stream.finish()

    with closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(write())
    ever = standing = ""
    for event in events:
        if isinstance(event, TextStreamed):
            ever, standing = ever + event.text, standing + event.text
        elif isinstance(event, TextDropped):
            standing = ""
    return ever, standing


@pytest.mark.parametrize("reply", OPENED)
def test_reasoning_and_echoed_wrappers_are_never_shown(reply):
    assert delivered(reply) == "Hi"
    assert streamed(reply) == ("Hi", "Hi")


@pytest.mark.parametrize("reply", UNOPENED)
def test_reasoning_with_no_opening_tag_is_held_or_else_taken_back(reply):
    assert delivered(reply) == "Hi"
    assert streamed(reply, wait=None) == ("Hi", "Hi")
    assert streamed(reply)[1] == "Hi"


@pytest.mark.parametrize("reply", QUOTED)
def test_tags_and_tokens_that_are_only_talked_about_stay(reply):
    assert delivered(reply) == reply
    assert streamed(reply) == (reply, reply)


@pytest.mark.parametrize("reply", SILENT)
def test_a_silence_token_is_silent_however_it_is_dressed(reply):
    assert delivered(reply) is None
    assert streamed(reply) == ("", "")


@pytest.mark.parametrize(("reply", "words"), BESIDE_WORDS)
def test_words_beside_a_silence_token_come_without_it(reply, words):
    assert delivered(reply) == words
    assert streamed(reply) == (words, words)


fragments = st.sampled_from(
    [
        *("<think>", "</think>", "<final>", "</final>", "[Situation:\n", "]", "NO_REPLY"),
        *("<tool_response>", "`", "\n```\n", "\n", " ", ". ", '"', "*", "<", "word", "字"),
    ]
)


@given(st.lists(fragments, max_size=12), st.integers(1, 9))
def test_however_a_reply_is_split_the_stream_ends_as_what_is_delivered(parts, size):
    reply = "So" + "".join(parts)
    standing = streamed(reply[at : at + size] for at in range(0, len(reply), size))[1]
    whole = delivered(reply) or ""
    assert standing == ("" if may_be_a_call(without_reasoning(reply)) else whole)


@given(st.text("abc 字.\n*`\"'", max_size=40), st.text("abc 字.\n", max_size=20))
def test_whatever_is_thought_only_the_answer_is_streamed(thought, answer):
    ever, _ = streamed(f"<think>Z{thought}Z</think>A{answer}")
    assert ever == f"A{answer}".strip()
