"""A phone as the hub sees it. The page itself is tested in a browser."""

import asyncio

import pytest

from hub.features.nodes.phone_relay import Relay
from node_client.pairing_http import ask_to_pair
from node_client.protocol import topics
from node_client.protocol.frames import FrameDecryptor, FrameEncryptor
from node_client.protocol.handshake import NodeSide
from node_client.protocol.messages import Call, Failure, NodeStatus, Result, now_ms
from tests.support.nodes import invite, listed
from tests.support.programs import eventually


async def test_a_locked_phone_is_named_and_its_notification_waits_for_the_unlock(
    hub_on_each_broker,
):
    hub, calls, removed = hub_on_each_broker, asyncio.Queue(), asyncio.Event()
    code, address = await invite(hub)
    pairing = await ask_to_pair(address, NodeSide(code, "phone", "hall"))
    relay, welcome, seen = hub.core.need(Relay), pairing.welcome, set()

    def topic(ending):
        return topics.topic(welcome.hub, welcome.node, ending)

    def receive(ending, frame):
        message = FrameDecryptor(pairing.keys.to_node).open(topic(ending), frame).message
        if isinstance(message, Call) and message.id not in seen:
            seen.add(message.id)
            calls.put_nowait(message)

    async def send(message):
        ending = topics.ending_to_hub(message)
        [frame] = FrameEncryptor(pairing.keys.to_hub).seal(topic(ending), message)
        await relay.send(welcome.node, ending, frame)

    async def becomes(state):
        now, commands = now_ms(), ["camera.snap", "system.notify"]
        await send(NodeStatus(exp=now + 60_000, synced=now, seq=0, state=state, commands=commands))
        return (await listed(hub))["hall"]["state"] == state

    assert relay.node_for(welcome.token) == welcome.node
    assert relay.node_for(f"{welcome.node}.错") is relay.node_for(f"{welcome.node}.") is None
    with pytest.raises(ValueError):
        await relay.send(welcome.node, "command", bytes(100))
    with relay.listen(welcome.node, receive, removed.set):
        await eventually(lambda: becomes("background"))
        assert (await hub.call("node_camera")).error["code"] == "NODE_BACKGROUND_UNAVAILABLE"

        notice = asyncio.create_task(hub.call("node_notify", title="Dinner"))
        first, locked = await calls.get(), Failure(code="NODE_BACKGROUND_UNAVAILABLE", message="")
        await send(Result(id=first.id, exp=first.exp, error=locked))
        assert (await notice).details["status"] == "queued"
        await eventually(lambda: becomes("online"))
        again = dict((await calls.get()).params)
        assert abs(again.pop("sentAt") - now_ms()) < 600_000
        assert again == {name: first.params[name] for name in first.params if name != "sentAt"}

        await hub.http.delete("/api/nodes/hall")
    assert removed.is_set() and relay.node_for(welcome.token) is None
