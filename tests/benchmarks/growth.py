"""The same operations on a usual hub and on one ten times its size, and the longest stall."""

import asyncio
import gc
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from hub.core.store.sessions import Message
from hub.features.maintenance import setup
from tests.benchmarks.figure import Measurement, median_ms
from tests.support.gadgets import Gadget
from tests.support.hubs import LocalHub
from tests.support.model import ScriptedModel
from tests.support.nodes import until_state

USUAL = {"sessions": 200, "messages": 2000, "notes": 300, "jobs": 30, "rules": 30, "nodes": 10}
USUAL |= {"calls": 20_000}
# What lists everything may take ten times as long; the rest should hardly notice.
LISTING, LOOKUP = 12, 3


async def fill(hub, stack, size):
    core = hub.core
    owner = core.outbox.owner()
    with core.db.transaction():
        for number in range(size["sessions"]):
            core.sessions.touch(owner.model_copy(update={"session": f"agent:main:old-{number}"}))
        core.sessions.touch(owner)
        for number in range(size["messages"]):
            said = Message(
                role="assistant" if number % 2 else "user", text=f"Message {number}. " * 9
            )
            core.sessions.append(owner.session, 0, said)
        # Where compaction would have left it: a summary, and the latest messages.
        core.sessions.set_context(owner.session, "Earlier talk.", size["messages"] - 20)
        for number in range(size["calls"]):
            core.audit.begin(f"old-{number}", owner, "read", {"path": "a"}, "allowed", "profile")
        core.db.execute("UPDATE calls SET status = 'ok', at = at - 30 * 86400")
    (hub.workspace / "memory").mkdir(exist_ok=True)
    for number in range(size["notes"]):
        (hub.workspace / "memory" / f"{number}.md").write_text(
            f"Box b{number} holds thing t{number}."
        )
    for number in range(size["jobs"]):
        added = await hub.call("cron", action="add", name=f"j{number}", every="9d", text="Hi")
        assert added.ok, added.text
    for number in range(size["rules"]):
        when = {"mqtt": f"house/{number}"}
        added = await hub.call("rule", action="add", name=f"r{number}", when=when, text="Hi")
        assert added.ok, added.text
    for number in range(size["nodes"]):
        await Gadget().join(hub, f"node {number}", stack)
        await until_state(hub, f"node {number}", "online")


def operations(hub):
    def tool(name, **args):
        async def use():
            reply = await hub.call(name, **args)
            assert reply.ok, reply.text

        return use

    async def sweep():
        hub.core.audit.prune()
        await asyncio.sleep(0.001)

    return {
        "a turn": (lambda: hub.chat("Hello"), LOOKUP),
        "session_list": (tool("session_list"), LOOKUP),
        "session_history": (tool("session_history", sessionKey="agent:main:main"), LOOKUP),
        "memory_search": (tool("memory_search", query="what is in box b7?"), LISTING),
        "node_notify": (tool("node_notify", node="node 7", title="Hi"), LOOKUP),
        "node_list": (tool("node_list"), LISTING),
        "cron list": (tool("cron", action="list"), LISTING),
        "rule list": (tool("rule", action="list"), LISTING),
        "one tool's audit": (lambda: hub.http.get("/api/audit?tool=exec"), LOOKUP),
        "the audit's sweep": (sweep, LOOKUP),
    }


async def watch_stalls(stalls):
    while True:
        before = time.perf_counter()
        await asyncio.sleep(0.001)
        stalls.append(time.perf_counter() - before - 0.001)


async def at_scale(scale):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hub = LocalHub(folder, await stack.enter_async_context(ScriptedModel()), {})
        stack.push_async_callback(hub.stop)
        stack.push_async_callback(hub.http.aclose)
        await hub.start()
        await fill(hub, stack, {name: count * scale for name, count in USUAL.items()})
        await setup.load_model(hub.core)
        gc.freeze()  # As `nodehub serve` does once its modules have loaded.
        stalls = []
        stack.callback(asyncio.create_task(watch_stalls(stalls)).cancel)
        times = {
            name: (await median_ms(action, 15), most)
            for name, (action, most) in operations(hub).items()
        }
        return times, max(stalls) * 1000


async def measure():
    usual, _ = await at_scale(1)
    large, stall = await at_scale(10)
    figures = [
        Measurement(
            f"Ten times the size: {name}, {usual[name][0]:.1f} to {ms:.1f} ms",
            ms / usual[name][0],
            "x",
            most,
        )
        for name, (ms, most) in large.items()
    ]
    return [*figures, Measurement("Ten times the size: the loop's longest stall", stall, "ms", 100)]
