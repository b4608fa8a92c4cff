"""A real Home Assistant that can reach nothing but the loopback ports that a test gives it."""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from tests.support.programs import free_port, unavailable
from tests.support.relay import relay

INSTALLED = Path(
    os.environ.get("NODEHUB_TEST_HOMEASSISTANT")
    or Path.home() / ".cache/nodehub-tests/homeassistant"
)
INSIDE = {"broker": 1883, "hub": 18789, "push": 9000}
"""The ports at which Home Assistant sees the test's servers."""
CONFIGURATION = """
homeassistant: {name: Test, time_zone: UTC, latitude: 0, longitude: 0, elevation: 0, country: DE}
http: {server_port: 8123}
api:
config:
demo:
mobile_app:
conversation:
sun:
script:
  greet: {sequence: [{event: greeted}]}
scene:
  - {name: Evening, entities: {light.bed_light: "on"}}
  - {name: Welcome, entities: {lock.front_door: unlocked}}
group:
  doors: {entities: [cover.garage_door]}
"""
START_SECONDS = 240


class HomeAssistant:
    def __init__(self, configuration=CONFIGURATION):
        if not (INSTALLED / "ready").exists() or not shutil.which("unshare"):
            unavailable("needs Linux and Home Assistant: run .ci/install-homeassistant")
        self.folder = Path(tempfile.mkdtemp(prefix="ha-"))  # A socket's path must be short.
        (self.folder / "configuration.yaml").write_text(configuration)
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, timeout=90, trust_env=False)
        self.token = None
        self._relays = {"web": relay(("127.0.0.1", port), str(self.folder / "web.sock"))}
        for name in INSIDE:
            self.reach(name, 0)

    def reach(self, name, port):
        """Leads one of the INSIDE ports to a port of this machine."""
        door = self.folder / f"out-{INSIDE[name]}.sock"
        if name in self._relays:
            self._relays[name]()
            door.unlink()
        self._relays[name] = relay(str(door), ("127.0.0.1", port))

    def start(self):
        launcher = Path(__file__).with_name("homeassistant_main.py")
        command = ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
        command += [INSTALLED / "venv/bin/python", "-I", launcher, self.folder]
        with (self.folder / "output").open("ab") as output:
            self._process = subprocess.Popen(
                command,
                stdout=output,
                stderr=output,
                env={"PATH": os.environ["PATH"] + ":/usr/sbin"},
            )
        if self.token is None:
            self._wait(lambda: self.http.get("/api/onboarding").is_success)
            self._onboard()
        self._wait(lambda: self.http.get("/api/config").json()["state"] == "RUNNING")

    def _wait(self, is_ready):
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                if is_ready():
                    return
            except (httpx.HTTPError, ValueError):
                pass
            time.sleep(0.3)
        pytest.fail(f"Home Assistant did not start:\n{self.log()[-4000:]}")

    def _onboard(self):
        client = {"client_id": f"{self.url}/"}
        user = {"name": "Test", "username": "test", "password": "test-password", "language": "en"}
        code = self.http.post("/api/onboarding/users", json=client | user).json()["auth_code"]
        grant = client | {"grant_type": "authorization_code", "code": code}
        self.token = self.http.post("/auth/token", data=grant).json()["access_token"]
        self.token = self.ask("auth/long_lived_access_token", client_name="nodehub", lifespan=1)
        self.http.headers["Authorization"] = f"Bearer {self.token}"

    def stop(self):
        self._process.terminate()
        try:
            self._process.wait(60)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def close(self):
        self.stop()
        self.http.close()
        for stop_listening in self._relays.values():
            stop_listening()
        shutil.rmtree(self.folder)

    def log(self):
        return (self.folder / "output").read_text(errors="replace")

    def ask(self, command, **fields):
        with connect(f"ws{self.url[4:]}/api/websocket", proxy=None, max_size=None) as link:
            link.recv()
            link.send(json.dumps({"type": "auth", "access_token": self.token}))
            link.recv()
            link.send(json.dumps({"id": 1, "type": command, **fields}))
            answer = json.loads(link.recv())
        assert answer["success"], answer
        return answer["result"]

    def add_integration(self, name, *forms):
        flows = "/api/config/config_entries/flow"
        step = self.http.post(flows, json={"handler": name}).json()
        for form in forms:
            step = self.http.post(f"{flows}/{step.get('flow_id')}", json=form).json()
        assert step.get("type") == "create_entry", step

    def add_mqtt(self):
        other = {"set_client_cert": False, "set_ca_cert": "off", "transport": "tcp"}
        broker = {"broker": "127.0.0.1", "port": INSIDE["broker"], "protocol": "5"}
        self.add_integration("mqtt", broker | {"other_settings": other})

    async def get(self, path):
        return await asyncio.to_thread(self.http.get, path)

    async def post(self, path, body):
        return (await asyncio.to_thread(self.http.post, path, json=body)).raise_for_status().json()

    async def call(self, service, entity, **data):
        await self.post(f"/api/services/{service.replace('.', '/')}", {"entity_id": entity, **data})

    async def state(self, entity):
        """None if there is no such entity."""
        return (await self.get(f"/api/states/{entity}")).json().get("state")

    async def becomes(self, entity, wanted, seconds=90):
        """`wanted` is a state, or a test of one."""
        deadline = time.monotonic() + seconds
        while True:
            state = await self.state(entity)
            if wanted(state) if callable(wanted) else state == wanted:
                return state
            assert time.monotonic() < deadline, f"{entity} is {state}\n{self.log()[-2000:]}"
            await asyncio.sleep(0.1)
