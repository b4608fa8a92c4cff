"""Arguments are taken as they were plainly meant, whatever their JSON types."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import RootModel

from hub.core.dispatch.coercion import as_meant
from tests.support.model import call
from tools.contract import BoundTool

SERVERS_SCHEMA = {
    "type": "object",
    "required": ["title"],
    "$defs": {"Place": {"type": "object", "properties": {"floor": {"type": "integer"}}}},
    "properties": {
        "title": {"type": "string"},
        "note": {"type": "string"},
        "owner": {"type": ["string", "null"]},
        "count": {"type": "integer"},
        "ratio": {"type": "number"},
        "urgent": {"type": "boolean"},
        "state": {"type": "string", "enum": ["open", "onHold", "none"]},
        "rooms": {"type": "array", "items": {"type": "integer"}},
        "place": {"$ref": "#/$defs/Place"},
        "either": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
    },
}


def for_server(arguments, schema=SERVERS_SCHEMA):
    return as_meant(BoundTool("a__b", "", RootModel[dict], None, schema=schema), arguments)


@pytest.fixture
async def hub(start_hub):
    hub = await start_hub(tools={"exec": {"mode": "full"}})
    (hub.workspace / "a.txt").write_text("one\ntwo\n")
    return hub


@pytest.mark.parametrize("nothing", [None, "", "null"])
async def test_nothing_for_an_optional_argument_is_as_if_left_out(hub, model, nothing):
    model.script(call("read", path="a.txt", limit=nothing, offset=nothing), lambda r: r.last_result)
    assert "one\ntwo" in await hub.chat("read it")


async def test_arguments_of_another_type_run_as_they_were_meant(hub):
    ran = await hub.call(
        "exec", cmd=["echo $N $B"], env='{"N": 7, "B": true}', pty="False", host="Gateway", node=""
    )
    edited = await hub.call("edit", path="a.txt", edits={"oldText": "one", "newText": 1})
    await hub.call("write", path="b.json", content={"房间": [1]})

    assert ran.text.startswith("7 true"), ran.text
    assert (hub.workspace / "a.txt").read_text() == "1\ntwo\n", edited.text
    assert json.loads((hub.workspace / "b.json").read_bytes()) == {"房间": [1]}


async def test_empty_text_that_says_something_is_kept(hub):
    await hub.call("edit", path="a.txt", oldText="one\n", newText="")
    assert (hub.workspace / "a.txt").read_text() == "two\n"


@pytest.mark.parametrize(
    "wrong",
    [
        {"command": None},
        {"command": ["touch", "made"]},
        {"command": {"run": "touch made"}},
        {"command": "touch made", "background": "perhaps"},
        {"command": "touch made", "timeoutSeconds": "5 minutes"},
        {"command": "touch made", "env": '{"A": "cut'},
    ],
)
async def test_what_has_no_plain_meaning_is_refused(hub, wrong):
    assert "Wrong arguments" in (await hub.call("exec", **wrong)).text
    assert not (hub.workspace / "made").exists()


async def test_guards_and_approvals_judge_the_arguments_as_they_will_run(start_hub):
    hub = await start_hub()
    as_object = await hub.call("exec", command="true", env={"LD_PRELOAD": "x"})
    as_text = await hub.call("exec", command="true", env='{"LD_PRELOAD": "x"}')
    waiting = await hub.call("exec", command=["touch made"], workdir="", background=None)

    assert "LD_PRELOAD" in as_object.text
    assert as_text.text == as_object.text
    assert [request["action"] for request in await hub.approvals()] == ["touch made"]
    assert hub.core.audit.recent(1)[0]["args"] == {"command": "touch made"}
    await hub.approve(waiting.approval_id)
    assert (hub.workspace / "made").exists()


async def test_only_a_step_with_no_template_is_read_loosely(hub):
    async def run(name, command):
        steps = [{"tool": "exec", "args": {"command": [command], "pty": None}}]
        await hub.call("cron", action="add", name=name, every="1d", steps=json.dumps(steps))
        await hub.call("cron", action="run", name=name)

    await run("fixed", "touch fixed")
    await run("filled", "echo {{ 'a; touch unquoted' }}")

    assert (hub.workspace / "fixed").exists()
    assert not (hub.workspace / "unquoted").exists()


def test_a_servers_tool_is_read_by_its_own_schema():
    loose = {"title": 5, "count": "3.0", "ratio": "", "urgent": None, "state": "On hold"}
    assert for_server({**loose, "rooms": "4", "place": '{"floor": "2"}'}) == {
        **{"title": "5", "count": 3, "state": "onHold"},
        **{"rooms": [4], "place": {"floor": 2}},
    }
    meant = {"title": "", "note": "", "owner": None, "state": "none", "either": "7", "more": None}
    assert for_server(meant) == meant


right = st.fixed_dictionaries(
    {"title": st.text(max_size=5)},
    optional={
        "count": st.integers(-(10**20), 10**20),
        "ratio": st.floats(-1e6, 1e6).map(lambda number: round(number, 6)),
        "urgent": st.booleans(),
        "rooms": st.lists(st.integers(0, 9), max_size=3),
        "place": st.fixed_dictionaries({"floor": st.integers(0, 9)}),
    },
)
words = st.sampled_from([*SERVERS_SCHEMA["properties"], "type", "enum", "$ref", "anyOf", "items"])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "1", "[1]", "OPEN", "array"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)


@given(right)
def test_right_arguments_stay_and_come_back_from_being_written_as_text(arguments):
    as_text = {k: v if isinstance(v, str) else json.dumps(v) for k, v in arguments.items()}
    assert for_server(arguments) == arguments == for_server(as_text)


@given(st.dictionaries(words, anything, max_size=4), st.dictionaries(words, anything, max_size=4))
def test_reading_adds_no_argument_and_settles_at_once_whatever_the_schema(arguments, fields):
    for schema in (SERVERS_SCHEMA, {"type": "object", "properties": fields}):
        once = for_server(arguments, schema)
        assert once.keys() <= arguments.keys()
        assert for_server(once, schema) == once
