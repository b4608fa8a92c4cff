"""The embedded broker, as its clients see it on the wire."""

import asyncio
import random
from contextlib import suppress

import pytest

from hub.core.bus import packet_guard
from hub.core.bus.broker_access import BrokerAccess
from hub.core.bus.embedded_broker import EmbeddedBroker
from hub.features.nodes.certificates import Authority
from node_client.broker import Broker
from node_client.mqtt import MqttMessage
from tests.support.programs import eventually, free_port

NODE = "nodehub/h/node/n"
ACCEPTED, NOT_AUTHORIZED = b"\x00\x00", b"\x00\x05"


def field(text):
    return len(text.encode()).to_bytes(2, "big") + text.encode()


def packet(first, body, size=None):
    size, length = len(body) if size is None else size, b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([first]) + length + bytes([size]) + body


def publish(topic, text, flags=0):
    return packet(0x30 | flags, field(topic) + (b"\x00\x07" if flags & 6 else b"") + text.encode())


def login(user, password="secret", *, will=None, keepalive=0, id="", level=4):
    head = field("MQTT") + bytes([level, 0xC6 if will else 0xC2, 0, keepalive])
    last_words = field(will) + field("gone") if will else b""
    return packet(0x10, head + field(id) + last_words + field(user) + field(password))


class Wire:
    def __init__(self, reader, writer):
        self.reader, self.write, self.abort = reader, writer.write, writer.transport.abort

    async def next(self):
        return await packet_guard.read_packet(self.reader, 2**22)

    async def subscribe(self, pattern):
        self.write(packet(0x82, b"\x00\x01" + field(pattern) + b"\x00"))
        return (await self.next()).body[2] != 0x80

    async def is_dropped(self):
        with suppress(OSError):
            async with asyncio.timeout(60):
                await self.reader.read()
        return True


@pytest.fixture
async def broker(tmp_path):
    authority = Authority(tmp_path, "abcdef")
    authority.cover(["localhost"])
    logins = {
        "node": BrokerAccess("secret", (f"{NODE}/status",), (f"{NODE}/command",), is_node=True),
        "script": BrokerAccess("secret", ("house/#",), ("house/#",)),
        "wide": BrokerAccess("secret", ("#",), ("#",)),
    }
    port = free_port()
    tls = Broker("", tls=True, ca=authority.ca_pem, pinned=True).tls_context()
    wires = []

    async def dial():
        wires.append(Wire(*await asyncio.open_connection("127.0.0.1", port, ssl=tls)))
        return wires[-1]

    async def connect(*who, **options):
        wire = await dial()
        wire.write(login(*who, **options))
        wire.answer = (await wire.next()).body
        return wire

    async with EmbeddedBroker("127.0.0.1", port, authority.context, logins.get) as broker:
        broker.connect, broker.logins, broker.heard = connect, logins, asyncio.Queue()
        broker.dial = dial
        broker.subscribe("#", broker.heard.put_nowait)
        yield broker
    for wire in wires:
        wire.abort()


async def test_a_wrong_login_is_refused_and_disturbs_no_client_with_the_same_id(broker):
    live = await broker.connect("script", id="same")
    await live.subscribe("house/lamp")

    assert (await broker.connect("script", "wrong", id="same")).answer == NOT_AUTHORIZED
    assert (await broker.connect("nobody", id="same")).answer == NOT_AUTHORIZED
    assert (await broker.connect("node", id="same")).answer == ACCEPTED
    await broker.publish("house/lamp", "on")
    assert (await live.next()).publication() == MqttMessage("house/lamp", b"on")


async def test_a_client_that_returns_with_its_id_replaces_its_old_connection(broker):
    old = await broker.connect("script", id="lamp", will="house/lamp")
    new = await broker.connect("script", id="lamp")
    new.write(publish("house/lamp", "back"))

    assert await old.is_dropped()
    assert [(await broker.heard.get()).payload for _ in range(2)] == [b"gone", b"back"]


async def test_mqtt_5_is_told_that_its_version_is_not_spoken(broker):
    assert (await broker.connect("script", level=5)).answer == b"\x00\x01"


async def test_a_node_reaches_only_its_own_topics(broker):
    node = await broker.connect("node")

    assert await node.subscribe(f"{NODE}/command")
    for other in ("#", "nodehub/h/node/+/command", "nodehub/h/node/m/command", "house/lamp"):
        assert not await node.subscribe(other)
    node.write(publish("nodehub/h/node/m/status", "forged"))
    assert await node.is_dropped()
    assert broker.heard.empty()
    assert (await broker.connect("node", will="house/lamp")).answer == NOT_AUTHORIZED


async def test_not_even_a_script_with_every_topic_hears_nodes(broker):
    wide = await broker.connect("wide")
    await wide.subscribe("#")

    await broker.publish(f"{NODE}/command", "sealed")
    await broker.publish("house/lamp", "on")

    assert (await wide.next()).publication().topic == "house/lamp"


async def test_retained_messages_reach_only_those_who_may_subscribe_and_do(broker):
    await broker.publish("house/code", "1234", retain=True)
    script = await broker.connect("script")
    await script.subscribe("house/#")
    assert (await script.next()).publication() == MqttMessage("house/code", b"1234", retain=True)

    node = await broker.connect("node")
    node.write(publish(f"{NODE}/status", "keep me", flags=1) + b"\xc0\x00")
    assert (await node.next()).head == b"\xd0\x00"

    late = asyncio.Queue()
    broker.subscribe("#", late.put_nowait)
    assert await late.get() == MqttMessage("house/code", b"1234", retain=True)
    assert late.empty()


@pytest.mark.parametrize("flags", [0, 2])
async def test_what_a_script_publishes_just_before_leaving_all_arrives(broker, flags):
    script = await broker.connect("script", will="house/script")
    script.write(b"".join(publish("house/n", str(n), flags) for n in range(1 if flags else 50)))
    script.write(b"\xe0\x00")
    await script.is_dropped()
    await broker.publish("house/n", "end")

    heard = [broker.heard.get_nowait().payload.decode() for _ in range(broker.heard.qsize())]
    assert heard == [*map(str, range(1 if flags else 50)), "end"]


@pytest.mark.parametrize(
    "offence",
    [
        packet(0x30, b"", size=packet_guard.MAX_PACKET_BYTES + 1),
        b"\x30\xff\xff\xff\xff\xff",
        b"\xf0\x00",
    ],
)
async def test_an_oversized_or_malformed_packet_ends_the_connection_with_its_will(broker, offence):
    script = await broker.connect("script", will="house/script")
    script.write(offence)

    assert await broker.heard.get() == MqttMessage("house/script", b"gone")
    assert await script.is_dropped()


async def test_a_client_that_misses_its_keepalive_is_dropped_with_its_will(broker):
    await broker.connect("node", will=f"{NODE}/status", keepalive=1)

    assert await broker.heard.get() == MqttMessage(f"{NODE}/status", b"gone")


async def test_ending_a_login_cuts_its_client_off(broker):
    script = await broker.connect("script")
    del broker.logins["script"]
    broker.recheck_logins()

    assert await script.is_dropped()


async def test_generated_packets_leave_the_broker_serving_and_no_task_behind(broker):
    rng, bystander = random.Random(7), await broker.connect("script")
    await bystander.subscribe("house/ok")
    tasks = len(asyncio.all_tasks())

    async def babble():
        wire = await broker.connect("node")
        for _ in range(3):
            first = rng.choice([0x30, 0x32, 0x62, 0x82, 0xA2, 0xC0, rng.randrange(256)])
            start = rng.choice([b"", b"\x00\x01", field(f"{NODE}/status")])
            wire.write(packet(first, start + rng.randbytes(rng.randrange(6))))
        wire.write(b"\xe0\x00")
        await wire.is_dropped()

    for _ in range(10):
        await asyncio.gather(*(babble() for _ in range(12)))

    await broker.publish("house/ok", "yes")
    assert (await bystander.next()).publication().payload == b"yes"
    async with asyncio.timeout(60):
        while len(asyncio.all_tasks()) > tasks:
            await asyncio.sleep(0.05)


async def test_no_damaged_login_gets_in_or_troubles_the_broker(broker, monkeypatch, caplog):
    monkeypatch.setattr(packet_guard, "CONNECT_SECONDS", 1)
    rng, whole = random.Random(7), login("script", "wrong", will="house/x", id="a")
    await broker.connect("node")  # The first client starts the broker's own tasks.
    tasks = len(asyncio.all_tasks())

    async def attempt(at, noise, skipped):
        wire = await broker.dial()
        wire.write(whole[:at] + noise + whole[at + skipped :] + publish("house/lamp", "on"))
        with suppress(OSError):
            assert not (await wire.reader.read()).endswith(ACCEPTED)

    for at in range(0, len(whole), 10):
        await asyncio.gather(
            *(
                attempt(at + step, noise, rng.choice([0, 1, len(whole)]))
                for step in range(10)
                for noise in (b"", b"\xff" * 5, rng.randbytes(1), rng.randbytes(8))
            )
        )

    assert broker.heard.empty()
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
    await eventually(lambda: len(asyncio.all_tasks()) <= tasks)
    assert (await broker.connect("script")).answer == ACCEPTED
