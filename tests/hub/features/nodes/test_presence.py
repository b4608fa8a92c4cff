import asyncio

from hub.features.nodes.outage_alerts import report_outages
from hub.features.nodes.registry import Registry
from tests.support.nodes import listed, until_state
from tests.support.programs import eventually
from tools.events import NodeEvent


async def test_the_owner_hears_once_for_each_outage_of_an_always_on_node(
    start_hub, pair_node, monkeypatch
):
    told = []
    monkeypatch.setattr(
        "hub.core.store.outbox.Outbox.tell_owner", lambda _, text, key: told.append(text)
    )
    hub = await start_hub(nodes={"offlineAfterMinutes": 0.0001})
    door, laptop = await pair_node(hub, "door"), await pair_node(hub, "laptop")
    await hub.http.patch("/api/nodes/door", json={"alwaysOn": True})

    await laptop.sleep()
    await door.sleep()
    await eventually(lambda: told)
    await hub.restart()
    await asyncio.sleep(0.05)
    report_outages(hub.core.db, hub.core.need(Registry), hub.core.outbox, hub.core.settings)
    assert len(told) == 1

    await door.start()
    await door.sleep()
    await eventually(lambda: len(told) == 2)
    assert all("door" in text for text in told)


async def test_a_node_that_falls_silent_goes_offline_and_comes_back(
    lossy_hub, lossy, pair_node, monkeypatch
):
    monkeypatch.setattr("node_client.node.HEARTBEAT_SECONDS", 0.2)
    await pair_node(lossy_hub)

    lossy.meddle = lambda message: []
    await until_state(lossy_hub, "desk", "offline")
    lossy.meddle = lambda message: [0]

    assert (await until_state(lossy_hub, "desk", "online"))["lastSeen"]


async def test_a_node_started_before_its_broker_connects_and_does_so_again_after_a_restart(
    start_hub, pair_node, mosquitto
):
    hub = await start_hub(mqtt={"url": mosquitto.url})
    node = await pair_node(hub)
    await node.sleep()
    mosquitto.stop()
    node.launch()
    await asyncio.sleep(0.3)

    for title in ("first", "second"):
        mosquitto.restart()
        await hub.call("node_notify", title=title)
        await eventually(lambda: node.ran and node.ran[-1][1]["title"] == title)  # noqa: B023

    assert len(node.ran) == 2


async def test_a_node_removed_while_it_was_away_learns_so(hub_on_each_broker, pair_node):
    hub = hub_on_each_broker
    node = await pair_node(hub)
    await node.sleep()
    await hub.http.delete("/api/nodes/desk")
    await hub.restart()

    node.launch()

    await eventually(lambda: node.home.state.pairing is None)
    assert await listed(hub) == {}


async def test_a_node_keeps_its_pairing_and_says_what_to_do_when_a_strange_hub_answers(
    start_hub, pair_node, mosquitto, caplog
):
    hub = await start_hub(mqtt={"url": mosquitto.url})
    node = await pair_node(hub)
    await node.sleep()
    await hub.stop()
    await start_hub(mqtt={"url": mosquitto.url}, gateway={"port": hub.port})

    node.launch()

    await eventually(lambda: "pair again with a code" in caplog.text)
    assert node.home.state.pairing


async def test_a_node_follows_its_hub_to_another_broker(
    start_hub, pair_node, mosquitto, monkeypatch
):
    monkeypatch.setattr("node_client.lifecycle.LOOK_AFTER_SECONDS", 0.1)
    hub = await start_hub()
    node = await pair_node(hub)

    hub.configure(mqtt={"url": mosquitto.url})
    await hub.restart()

    await until_state(hub, "desk", "online")
    assert node.home.state.pairing.broker().port == mosquitto.port


async def test_a_watch_survives_restarts_of_both_sides(start_hub, pair_node, tmp_path):
    from tests.support.cameras import with_square, write_video

    frames = [with_square(left) for left in range(0, 240, 8)]
    hub = await start_hub()
    node = await pair_node(hub, cameras=[write_video(tmp_path / "walk.avi", frames)])

    assert (await hub.call("node_camera", action="watch", cooldownMs=1000)).ok
    assert (await listed(hub))["desk"]["watching"]
    await node.stop()
    await hub.restart()
    events = []
    hub.core.events.subscribe(NodeEvent, lambda event: events.append(event.kind))
    await node.start()

    await eventually(lambda: "motion" in events)
    await hub.call("node_camera", action="watch", enabled=False)
    assert not (await listed(hub))["desk"]["watching"]
