"""Inputs that once froze the hub. How long they take is in tests/benchmarks/limits.py."""

import asyncio
from contextlib import suppress

import pytest

from tests.support.automation import add, ended
from tests.support.chatting import start_on
from tests.support.model import call
from tools.automation import templates


def chat(content):
    return {"messages": [{"role": "user", "content": content}]}


async def test_a_request_is_limited_by_its_values_and_not_by_the_commas_in_its_text(start_hub):
    hub = await start_hub()

    async def post(body):
        return await hub.http.post("/v1/chat/completions", json=body)

    many = await post(chat([1] * 120_000))
    wrong = await post(chat([1] * 90_000))
    long = await post({"messages": chat("a" * 400_000)["messages"] * 11})
    written = await hub.call("write", path="table.csv", content='"1",' * 120_000)
    unfit = await hub.call("edit", path="table.csv", **{f"k{n}": 1 for n in range(11_000)})

    assert many.status_code == 413 and "100,000 JSON values" in many.text
    assert (await hub.http.post("/mcp", json={"params": [1] * 120_000})).text == many.text
    assert wrong.status_code == 400 and "content" in wrong.text
    assert long.status_code == 413 and "4,000,000 characters" in long.text
    assert written.ok and "11,000 values do not fit" in unfit.text


async def test_a_call_with_too_many_values_is_not_run_or_kept_and_the_model_is_told(
    start_hub, model
):
    hub = await start_hub()
    too_large = call("write", path="a.txt", content="a", rows=[[1]] * 10_000)
    model.script(too_large, call("write", path="b.txt", content="1," * 30_000), "Done.")

    assert await hub.chat("Write it") == "Done."

    told = model.requests[1]
    assert "20,000 JSON values" in told.last_result
    assert "[1]" not in str(told.body["messages"])
    assert not (hub.workspace / "a.txt").exists() and (hub.workspace / "b.txt").exists()


@pytest.mark.parametrize(
    "written",
    ["call:read{path:[" + "1," * 30_000 + "1]}", '{"name":"read","arguments":{}}' * 2001],
    ids=["values", "calls"],
)
async def test_calls_written_as_text_are_read_only_up_to_a_limit(start_hub, model, written):
    hub = await start_hub()
    model.script(f"<tool_call>{written}", "Done.")

    assert await hub.chat("Read it") == "Done."

    assert "Not run: this call was written as text" in model.requests[1].last_result


async def test_headers_that_never_end_are_cut_off(start_hub):
    hub = await start_hub()
    reader, writer = await asyncio.open_connection("127.0.0.1", hub.port)

    writer.write(b"GET /healthz HTTP/1.1\r\nX-Long: " + b"a" * 131_100)
    answer = await asyncio.wait_for(reader.readuntil(b"bytes."), 30)
    with suppress(ConnectionError):
        writer.close()

    assert answer.startswith(b"HTTP/1.1 400") and b"headers are larger" in answer


async def test_a_patch_or_an_edit_past_its_limits_is_refused_and_changes_nothing(start_hub):
    hub = await start_hub()
    (hub.workspace / "a.txt").write_text("a\n" * 30_000)
    add_file = f"*** Begin Patch\n*** Add File: a{' ' * 120_000}b\n+x\n*** End Patch"

    named = await hub.call("apply_patch", input=add_file)
    hunks = await hub.call("apply_patch", input="--- a.txt\n+++ a.txt\n" + "@@\n-a\n+b\n" * 1000)
    grown = await hub.call("edit", path="a.txt", oldText="a", newText="b" * 1000, replaceAll=True)

    assert "over 4,096 characters" in named.text
    assert "Split the patch" in hunks.text and "20,000,000 characters" in grown.text
    assert (hub.workspace / "a.txt").read_text() == "a\n" * 30_000


async def test_a_table_with_one_very_long_heading_is_sent_without_padding(
    start_hub, model, telegram
):
    await start_on(start_hub, telegram)
    model.script(f"|{'h' * 3000}|b|\n|-|-|\n" + "|a|b|\n" * 300 + "|last|row|")

    await telegram.say(telegram.ann, "A table, please")

    await telegram.hears("last | row")
    assert len(telegram.sent) <= 3


async def test_markdown_that_asks_for_too_many_cells_is_shown_as_written(start_hub):
    hub = await start_hub()
    text = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250

    reply = await hub.http.post("/api/page/markdown", json={"texts": [text]})

    assert reply.json()["trees"] == [[{"tag": "pre", "children": [text]}]]


async def test_a_template_that_works_too_much_fails_its_run_and_says_why(start_hub):
    hub = await start_hub()
    hook = await add(hub, "webhook", name="in", text="{{ payload.a|title|length }}" * 600)
    headers = {"Authorization": f"Bearer {hook['secret']}"}

    await hub.http.post("/hooks/in", json={"a": "a" * 250_000}, headers=headers)

    [run] = await ended(hub, "webhook", "in")
    assert "works through more than 4,000,000 characters" in run["summary"]


@pytest.mark.parametrize(
    "work",
    [
        "X ~ X",
        "X + X",
        "X == X",
        "'b' in X",
        "[X, X]",
        "X[1:]",
        "X is lower",
        "X|trim(X)",
        "X|upper",
    ],
)
def test_every_way_to_go_through_a_value_counts(work):
    scope = {"payload": "a" * 250_000}
    assert templates.fill("{{ payload|title|length }}", scope) == "250000"
    source = "{% if " + work.replace("X", "payload") + " %}{% endif %}"
    with pytest.raises(ValueError, match="works through more than"):
        templates.fill(source * 20, scope)


async def test_an_error_does_not_quote_a_huge_argument_whole(start_hub):
    hub = await start_hub()

    reply = await hub.call("cron", action="add", text="a", every="1d", tz="a" * 1_000_000)

    assert len(reply.text) < 21_000 and "is not a time zone" in reply.text


async def test_a_cron_line_and_an_environment_past_their_limits_are_refused(start_hub):
    hub = await start_hub()

    job = await hub.call("cron", action="add", text="a", cron="1," * 500 + "1 * * * *")
    command = await hub.call("exec", command="true", env={f"A{n}": "" for n in range(1001)})

    assert "1,000 characters" in job.text and "1,000 variables" in command.text


async def test_a_hook_limits_the_values_in_its_body_but_not_the_commas_in_a_text(start_hub):
    hub = await start_hub()
    hook = await add(hub, "webhook", name="in", text="x", to="none")
    headers = {"Authorization": f"Bearer {hook['secret']}"}
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    ones = "1," * 101_000

    answers = [
        await hub.http.post("/hooks/in", content=body, headers=headers)
        for body in (f"[{ones}1]", f"payload=[{ones}1]", "a=1&" * 11_000, ones)
    ]

    assert [answer.status_code for answer in answers] == [413, 413, 413, 200]
