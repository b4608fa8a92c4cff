"""`gateway.nodes.commands.deny`, edited while nodes are at work."""

import pytest

from tests.support.nodes import listed
from tests.support.programs import eventually
from tools.events import NodeEvent


@pytest.fixture
async def hub(start_hub):
    return await start_hub()


async def deny(hub, *patterns):
    hub.configure(gateway={"nodes": {"commands": {"deny": list(patterns)}}})
    await hub.call("node_list")


@pytest.mark.parametrize("asleep", [False, True])
async def test_a_denied_watch_ends_and_its_motion_is_not_passed_on(hub, pair_node, asleep):
    node, events = await pair_node(hub), []
    hub.core.events.subscribe(NodeEvent, lambda event: events.append(event.kind))
    await hub.call("node_camera", action="watch")

    if asleep:
        await node.sleep()
    await deny(hub, "camera.*")
    if asleep:
        await node.start()

    await eventually(lambda: ("camera.watch", {"enabled": False}) in node.ran)
    await eventually(lambda: not node.status()["watching"])
    node.emit("motion")
    node.emit("doorbell")
    await eventually(lambda: "doorbell" in events)
    assert "motion" not in events
    assert (await hub.call("node_camera", action="watch")).status == 403
    assert "no longer" in (await hub.call("node_camera", action="watch", enabled=False)).text


async def test_a_waiting_notification_is_dropped_once_it_is_denied(hub, pair_node):
    node = await pair_node(hub)
    await node.sleep()
    await hub.call("node_notify", title="Denied meanwhile")

    await deny(hub, "system.notify")
    await node.start()
    await hub.call("node_camera", action="list")
    await deny(hub)
    await node.sleep()
    await node.start()
    await hub.call("node_notify", title="Allowed again")

    assert [params["title"] for _, params in node.ran if params] == ["Allowed again"]


async def test_a_node_is_still_described_and_no_longer_offers_what_is_denied(hub, pair_node):
    node = await pair_node(hub)

    await deny(hub, "device.*")

    described = await hub.call("node_list", node="desk")
    assert described.ok and "device.status is denied" in described.text and node.ran == []
    assert "device.status" not in (await listed(hub))["desk"]["commands"]
