"""From an MQTT message to the arrival of what a rule's first step publishes, through Mosquitto."""

import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from node_client.broker import Broker
from node_client.mqtt import MqttClient
from tests.benchmarks.figure import Measurement
from tests.support.automation import add, step
from tests.support.hubs import HubProcess
from tests.support.model import ScriptedModel
from tests.support.mosquitto import Mosquitto
from tests.support.programs import eventually

SAMPLES = 200
OTHER_RULES = 100
NOISE_PER_SECOND = 2000


async def measure():
    with tempfile.TemporaryDirectory() as folder:
        broker = Mosquitto(Path(folder))
        broker.start()
        try:
            async with ScriptedModel() as model:
                mqtt = {"url": broker.url, "allowTopics": ["lamp/set"]}
                hub = HubProcess(Path(folder) / "hub", model, {"homeAssistant": {"mqtt": mqtt}})
                try:
                    await hub.start()
                    return await _figures(hub, broker.url)
                finally:
                    await hub.stop()
                    await hub.http.aclose()
        finally:
            broker.stop()


async def _figures(hub, url):
    lamp = [step("mqtt_publish", topic="lamp/set", payload="{{ payload.n }}")]
    for number in range(OTHER_RULES):
        await add(hub, "rule", when={"mqtt": f"other/{number}"}, steps=lamp)
    # The noise reaches the hub, and is parsed and judged by this rule's condition.
    await add(hub, "rule", when={"mqtt": "house/+"}, steps=lamp, **{"if": "payload.open"})

    async with MqttClient(Broker.from_url(url)) as client:
        answers = asyncio.Queue()
        client.subscribe("lamp/set", lambda message: answers.put_nowait(time.perf_counter()))
        await eventually(lambda: client.connected)

        async def median_ms():
            delays = []
            for number in range(SAMPLES):
                await asyncio.sleep(0.02)
                sent = time.perf_counter()
                client.send("house/door", json.dumps({"open": True, "n": number}).encode())
                delays.append(await asyncio.wait_for(answers.get(), 30) - sent)
            return statistics.median(delays) * 1000

        await asyncio.sleep(1)
        quiet = await median_ms()
        noise = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "tests.benchmarks.automation", url),
            cwd=Path(__file__).parents[2],
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            await noise.stdout.readline()
            busy = await median_ms()
        finally:
            noise.kill()
            await noise.wait()
    return [
        Measurement("MQTT event to a rule's first step", quiet, "ms", at_most=10),
        Measurement("The same among 2,000 unmatched events a second", busy, "ms", at_most=10),
    ]


async def _make_noise(url):
    async with MqttClient(Broker.from_url(url)) as client:
        await eventually(lambda: client.connected)
        start, sent = time.perf_counter(), 0
        print("started", flush=True)
        while True:
            while sent < (time.perf_counter() - start) * NOISE_PER_SECOND:
                client.send(f"house/{sent % 200}", b'{"open": false, "temperature": 21.5}')
                sent += 1
            await asyncio.sleep(0.001)


if __name__ == "__main__":
    asyncio.run(_make_noise(sys.argv[1]))
