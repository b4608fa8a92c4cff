"""What someone with full access to the test's own broker can and cannot do."""

import asyncio
import io
import random
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from hub.features.nodes.certificates import Authority
from node_client.broker import Broker
from node_client.capabilities import Reply
from node_client.mqtt import MqttClient
from node_client.protocol.frames import FrameEncryptor
from node_client.protocol.messages import Call, now_ms
from tests.support.nodes import listed, photo_or_file
from tests.support.programs import eventually
from tools.events import NodeEvent

SHIPPED = Path(__file__).parents[4] / "config" / "mosquitto"


@pytest.fixture
async def tap(mosquitto):
    async with MqttClient(Broker.from_url(mosquitto.url)) as client:
        client.seen = []
        client.subscribe("#", client.seen.append)
        await eventually(lambda: client.connected)
        yield client


def titles(node):
    return [params.get("title") for _, params in node.ran]


async def test_it_reads_nothing_and_no_replay_or_alteration_runs_anything(
    start_hub, pair_node, mosquitto, tap
):
    hub = await start_hub(mqtt={"url": mosquitto.url})
    node, other = await pair_node(hub, "study"), await pair_node(hub, "other")
    rings = []
    hub.core.events.subscribe(NodeEvent, lambda event: event.kind == "ring" and rings.append(event))
    node.emit("ring")
    await hub.call("node_notify", node="study", title="the safe's code")
    photo = photo_or_file(await hub.call("node_camera", node="study"))
    await eventually(lambda: rings and any(len(each.payload) > len(photo) for each in tap.seen))
    recorded = list(tap.seen)

    traffic = b"".join(each.topic.encode() + each.payload for each in recorded)
    for secret in (b"safe's code", b"system.notify", b"camera.snap", b"study", b"JFIF"):
        assert secret not in traffic
    assert photo[1000:1032] not in traffic

    for restarted in (False, True):
        for each in recorded:
            altered = each.payload[:-1] + bytes([each.payload[-1] ^ 1])
            await tap.publish(each.topic, altered)
            await tap.publish(each.topic.replace(node.id, other.id), each.payload)
            await tap.publish(each.topic.rpartition("/")[0] + "/command", each.payload)
            await tap.publish(each.topic, each.payload, retain=True, qos=1)
        if not restarted:
            await node.stop()
            await hub.restart()
            hub.core.events.subscribe(NodeEvent, lambda e: e.kind == "ring" and rings.append(e))
            await node.start()
    for name in ("study", "other"):
        await hub.call("node_notify", node=name, title="end")
    await eventually(lambda: "end" in titles(node) and other.ran)

    assert titles(node) == ["the safe's code", None, "end"]
    assert titles(other) == ["end"]
    assert len(rings) == 1


async def test_a_retained_or_held_back_call_never_runs(start_hub, pair_node, mosquitto, tap):
    hub = await start_hub(mqtt={"url": mosquitto.url})
    node = await pair_node(hub)
    pairing = node.home.state.pairing
    topic = f"nodehub/{pairing.welcome.hub}/node/{node.id}/command"

    async def send(title, start_within, **how):
        times = {"start_by": now_ms() + start_within, "exp": now_ms() + 600_000}
        call = Call(command="system.notify", params={"title": title}, **times)
        await tap.publish(
            topic, FrameEncryptor(pairing.keys.to_node).seal(topic, call)[0], qos=1, **how
        )

    await node.sleep()
    await send("retained", 600_000, retain=True)
    await node.start()
    await send("stale", -5000)
    await send("fresh", 600_000)

    await eventually(lambda: node.ran)
    assert titles(node) == ["fresh"]


async def test_a_call_that_is_held_up_expires_and_its_caller_is_told_so(
    lossy_hub, lossy, pair_node, monkeypatch
):
    monkeypatch.setattr("hub.features.nodes.service.START_WITHIN_SECONDS", 0.1)
    node = await pair_node(lossy_hub)
    lossy.meddle = lambda message: [0.5] if message.topic.endswith("camera") else [0]

    assert (await lossy_hub.call("node_camera")).error["code"] == "EXPIRED"
    assert node.ran == []


async def test_a_forged_last_will_is_only_a_hint(start_hub, pair_node, mosquitto, tap):
    hub = await start_hub(mqtt={"url": mosquitto.url})
    await pair_node(hub)
    status = await eventually(
        lambda: next((m for m in tap.seen if m.topic.endswith("status")), None)
    )

    await tap.publish(status.topic, b"\x00")

    assert (await hub.call("node_notify", title="Hi")).details["status"] == "delivered"
    assert (await listed(hub))["desk"]["online"]


async def test_a_large_photo_crosses_a_lossy_broker_once_and_whole(lossy_hub, lossy, pair_node):
    rng, jpeg = random.Random(3), io.BytesIO()
    Image.frombytes("RGB", (1400, 1000), rng.randbytes(4_200_000)).save(jpeg, "JPEG", quality=98)

    async def snap(params):
        return Reply({"width": 1400, "height": 1000}, jpeg.getvalue(), "image/jpeg")

    node = await pair_node(lossy_hub, fakes={"camera.snap": snap})
    seen = iter(range(10**6))
    lossy.meddle = lambda message: [] if (n := next(seen)) in (0, 3, 4) else [0, 0.01 * (n % 3)]

    photo = await lossy_hub.call("node_camera", timeoutMs=120_000)

    assert photo_or_file(photo) == jpeg.getvalue()
    assert len(node.ran) == 1 and len(photo.text) < 500


async def test_a_stop_reaches_the_node_even_if_the_first_cancel_is_lost(
    lossy_hub, lossy, pair_node
):
    from hub.features.nodes.service import Nodes

    ended = asyncio.Event()

    async def work(params):
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    node = await pair_node(lossy_hub, fakes={"work": work})
    call = asyncio.create_task(lossy_hub.core.need(Nodes).invoke("desk", "work", timeout=300))
    await eventually(lambda: node.ran)
    seen = iter(range(10**6))
    lossy.meddle = lambda message: [] if "command" in message.topic and not next(seen) else [0]

    call.cancel()

    await eventually(ended.is_set)


async def test_the_shipped_mosquitto_config_works_with_tls_logins_and_a_private_ca(
    start_hub, pair_node, mosquitto
):
    folder = mosquitto.folder
    authority = Authority(folder, "broker")
    authority.cover(["127.0.0.1"])
    (folder / "nodehub.passwd").touch(0o600)
    for user in ("nodehub", "nodehub-node"):
        add = ["mosquitto_passwd", "-b", folder / "nodehub.passwd", user, f"{user}/pw"]
        subprocess.run(add, check=True)
    config = (SHIPPED / "nodehub.conf").read_text()
    for old, new in {
        "listener 8883": f"listener {mosquitto.port} 127.0.0.1",
        "/etc/mosquitto/certs/server.crt": authority.server_path,
        "/etc/mosquitto/certs/server.key": authority.server_path,
        "/etc/mosquitto/nodehub.acl": SHIPPED / "nodehub.acl",
        "/etc/mosquitto": folder,
    }.items():
        config = config.replace(old, str(new))
    mosquitto.config = config
    mosquitto.restart()
    own, theirs = (
        f"mqtts://{user}:{user}%2Fpw@127.0.0.1:{mosquitto.port}"
        for user in ("nodehub", "nodehub-node")
    )
    hub = await start_hub(mqtt={"url": own, "nodeUrl": theirs, "caPath": str(authority.ca_path)})
    content = random.Random(2).randbytes(3_000_000)

    async def snap(params):
        return Reply({}, content, "image/jpeg")

    node = await pair_node(hub, fakes={"camera.snap": snap})

    assert photo_or_file(await hub.call("node_camera")) == content
    state = (node.home.path / "node.json").read_text()
    assert "nodehub-node/pw" in state and "nodehub/pw" not in state and "PRIVATE" not in state

    heard = asyncio.Queue()
    prefix = f"nodehub/{node.home.state.pairing.welcome.hub}/node/{node.id}"
    async with (
        MqttClient(Broker.from_url(own, ca=authority.ca_pem)) as as_hub,
        MqttClient(Broker.from_url(theirs, ca=authority.ca_pem)) as as_node,
    ):
        as_hub.subscribe(f"{prefix}/#", lambda m: m.payload == b"x" and heard.put_nowait(m.topic))
        await eventually(lambda: as_hub.connected and as_node.connected)
        await as_node.publish(f"{prefix}/command", "x", qos=1)
        await as_node.publish(f"{prefix}/event", "x", qos=1)
        assert await heard.get() == f"{prefix}/event"
