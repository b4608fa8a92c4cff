"""How long the worst inputs keep /healthz waiting, and how soon those past a limit are refused.

The hub runs under a memory cap. Every input is built before the clock starts, and /healthz is
polled from a process of its own, so the sender's work is not counted as a wait.
"""

import asyncio
import itertools
import json
import resource
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx

from tests.benchmarks.figure import Measurement
from tests.support.automation import add, ended
from tests.support.chatting import connected
from tests.support.hubs import HubProcess
from tests.support.model import Raw, ScriptedModel, call
from tests.support.telegram import FakeTelegram
from tests.support.web import ALLOWED
from tests.support.website import serve_site

MEMORY_CAP = 1024 * 2**20
CHAT, INVOKE = "/v1/chat/completions", "/tools/invoke"
# Prints the longest wait since it was last asked, and the hub's most CPU time within one wait.
_POLLER = """
import http.client, psutil, select, sys, time
process, busiest = psutil.Process(int(sys.argv[2])), 0
hub, longest = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1])), 0
while True:
    began, used = time.perf_counter(), sum(process.cpu_times()[:2])
    hub.request("GET", "/healthz")
    hub.getresponse().read()
    longest = max(longest, time.perf_counter() - began)
    busiest = max(busiest, sum(process.cpu_times()[:2]) - used)
    if select.select([sys.stdin], [], [], 0.01)[0] and sys.stdin.readline():
        print(longest, busiest, flush=True)
        longest = busiest = 0
"""


class Sender:
    """Each method prepares one input, and returns what sends it and checks the answer."""

    def __init__(self, hub, model, telegram, site):
        self.hub, self.model, self.telegram, self.site = hub, model, telegram, site
        self._numbers = itertools.count()

    def post(self, path, body, expected):
        content = json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode()

        async def send():
            reply = await self.hub.http.post(path, content=content)
            assert expected in reply.text, reply.text[:300]

        return send

    def chat(self, contents, expected):
        messages = [{"role": "user", "content": content} for content in contents]
        return self.post(CHAT, {"messages": messages}, expected)

    def tool(self, name, expected, **args):
        return self.post(INVOKE, {"tool": name, "args": args}, expected)

    def page(self, html, expected):
        return self.tool("fetch", expected, url=self.site.add(f"/{next(self._numbers)}", html))

    def reply(self, step, expected=""):
        async def send():
            self.model.script(step)
            assert expected in await self.hub.chat("Hello", f"s{next(self._numbers)}")

        return send

    def to_telegram(self, text):
        mark = f"end{next(self._numbers)}"

        async def send():
            self.model.script(f"{text}\n\n{mark}")
            await self.telegram.say(self.telegram.ann, "/new")
            await self.telegram.say(self.telegram.ann, "Hello")
            await self.telegram.hears(mark)

        return send

    def template(self, text, payload, expected):
        name = f"hook{next(self._numbers)}"

        async def send():
            hook = await add(self.hub, "webhook", name=name, text=text, to="none")
            headers = {"Authorization": f"Bearer {hook['secret']}"}
            await self.hub.http.post(f"/hooks/{name}", json=payload, headers=headers)
            [run] = await ended(self.hub, "webhook", name)
            assert expected in run["summary"], run

        return send

    async def endless_headers(self):
        _, writer = await asyncio.open_connection("127.0.0.1", self.hub.port)
        writer.write(b"GET /healthz HTTP/1.1\r\nX-Long: ")
        with suppress(ConnectionError):
            for _ in range(1000):
                writer.write(b"a" * 65536)
                await writer.drain()
            raise AssertionError("64 MB of headers were taken")


def _within(to):
    picture = {"image_url": {"url": "data:image/png;base64," + "A" * 32_000_000}}
    cells = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n"
    lines = "--- same.txt\n+++ same.txt\n@@\n" + " a\n" * 100_000 + "-b\n"
    return {
        "a message of 500,000 spaces and dots": to.chat([" ." * 250_000], "choices"),
        "49,000 parts of a message": to.chat([[{}] * 49_000], "is empty"),
        "2,000 messages of 2,000 characters": to.chat(["a b " * 500] * 2000, "choices"),
        "a picture of 32 MB": to.chat([[picture]], "choices"),
        "99,000 wrong arguments": to.tool("read", "fit", **{f"k{n}": "" for n in range(99_000)}),
        "a call that is cut off": to.reply('<tool_call>{"name":"' + "a" * 30_000 + "```"),
        "a reply of a million letters": to.reply("word " * 199_000, "word"),
        "a reply of 130,000 tags": to.reply("a" + "</think>" * 60_000 + "<think>" * 70_000),
        "a reply of silence tokens": to.reply("a NO_REPLY " * 90_000),
        "a call with 300,000 values": to.reply(call("edit", edits=[1] * 300_000)),
        "a written call with 300,000 values": to.reply(
            "<tool_call>call:edit{edits:[" + "1," * 300_000 + "1]}"
        ),
        "30,000 written calls": to.reply('<tool_call>{"name":"read"}' * 30_000),
        "a table with a long heading, to Telegram": to.to_telegram(
            f"|{'h' * 50_000}|b|\n|-|-|\n" + "|a|b|\n" * 8000
        ),
        "tables of empty cells, to Telegram": to.to_telegram(cells * 20),
        "nested emphasis, to Telegram": to.to_telegram("__" * 40 + "a b" + "__" * 40),
        "tables of empty cells, on the page": to.post(
            "/api/page/markdown", {"texts": [cells * 60] * 3}, "pre"
        ),
        "a patch on lines that are alike": to.tool("apply_patch", "not match", input=lines),
        "an edit on lines that are alike": to.tool(
            "edit", "is not in", path="same.txt", oldText="a\n" * 100_000 + "b", newText=""
        ),
        "a command of 29,000 braces": to.tool("exec", "ok", command="echo " + "{" * 29_000),
        "a command of 14,000 pipes": to.tool("exec", "approvalId", command="a|" * 14_000),
        "a command of 1,000 pipes": to.tool("exec", "approvalId", command="a|" * 1000),
        "a node's name of 1.5 MB": to.tool("node_list", "No node", node="a " * 750_000),
        "a contact's name of 1.5 MB": to.tool("message", "contact", to="a " * 750_000, text="a"),
        "a page of 40,000 tables": to.page("<table><tr><th>a</table>" * 40_000, "| a |"),
        "a page of 500,000 attributes": to.page(
            "<p " + " ".join(f"a{n}=1" for n in range(500_000)) + ">", "cannot be read"
        ),
        "`title` on 250 KB": to.template("{{ payload|title|length }}", "a " * 125_000, "250000"),
    }


def _beyond(to):
    name = f"*** Begin Patch\n*** Add File: a{' ' * 120_000}b\n+x\n*** End Patch"
    endless = Raw(itertools.chain(["data: "], itertools.repeat("x" * 65536)))
    return {
        "a chat request of two million `1`s": to.chat([[1] * 2_000_000], "JSON values"),
        "a chat request of 32 MB of line breaks": to.chat(["\n" * 16_000_000], "characters"),
        "a chat request of 40 MB": to.chat(["a" * 40_000_000], "larger than"),
        "headers that never end": to.endless_headers,
        "a stream with no newline": to.reply(endless, "4 MB"),
        "a reply of two million letters": to.reply("word " * 400_000, "1,000,000"),
        "a file name of 120,000 spaces": to.tool("apply_patch", "4,096", input=name),
        "an edit that would write 100 GB": to.tool(
            "edit",
            "An edit may",
            path="same.txt",
            oldText="a",
            newText="b" * 500_000,
            replaceAll=True,
        ),
        "a cron line of 800 KB": to.tool(
            "cron", "characters", action="add", cron="1," * 400_000 + "1 * * * *", text="a"
        ),
        "a time of a million words": to.tool("cron", "characters", when="1 " * 10**6, text="a"),
        "`title` on 250 KB, 600 times": to.template(
            "{{ payload|title|length }}" * 600, "a " * 125_000, "works through"
        ),
    }


async def measure():
    with tempfile.TemporaryDirectory() as folder, serve_site() as site:
        async with ScriptedModel() as model, FakeTelegram() as telegram:
            hub = HubProcess(Path(folder) / "hub", model, telegram.hub_config() | ALLOWED)
            (hub.workspace / "same.txt").write_text("a\n" * 200_000)
            try:
                await hub.start()
                resource.prlimit(hub.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
                await connected(hub)
                await hub.chat("Hello")
                return await _send_all(Sender(hub, model, telegram, site))
            finally:
                await hub.stop()
                await hub.http.aclose()


async def _send_all(sender):
    within, beyond, figures, wrong = _within(sender), _beyond(sender), [], 0
    pipe = asyncio.subprocess.PIPE
    poller = await asyncio.create_subprocess_exec(
        sys.executable,
        "-c",
        _POLLER,
        str(sender.hub.port),
        str(sender.hub.process.pid),
        stdin=pipe,
        stdout=pipe,
    )

    async def longest_wait():
        poller.stdin.write(b"\n")
        return [float(seconds) * 1000 for seconds in (await poller.stdout.readline()).split()]

    try:
        for name, send in (within | beyond).items():
            await longest_wait()
            began = time.perf_counter()
            try:
                await send()
            except (AssertionError, TimeoutError, httpx.HTTPError) as error:
                print(f"{name}: {error!r:.400}", file=sys.stderr)
                wrong += 1
            took = (time.perf_counter() - began) * 1000
            wait, cpu = await longest_wait()
            print(f"{name}: {took:.0f} ms; wait {wait:.0f} ms, CPU {cpu:.0f} ms", file=sys.stderr)
            figures.append(Measurement(f"/healthz during {name}", wait, "ms", at_most=250))
            if name in beyond:
                figures.append(Measurement(f"Refusing {name}", took, "ms", at_most=1000))
    finally:
        poller.kill()
        await poller.wait()
    status = Path(f"/proc/{sender.hub.process.pid}/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    figures.append(Measurement("Inputs with a wrong answer or none", wrong, "", at_most=0))
    return [*figures, Measurement("The hub's peak memory", peak, "MiB", at_most=MEMORY_CAP / 2**20)]
