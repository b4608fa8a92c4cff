"""A real hub in a temporary home, with everything around it that a request may reach."""

import asyncio
import json
import os
import sqlite3
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

import httpx

from node_client.atomic_files import write_private
from node_client.state import Address
from tests.benchmarks.competence import effects, house
from tests.benchmarks.competence.devices import DEVICES, Device
from tests.benchmarks.competence.effects import Effect
from tests.benchmarks.competence.folders import Folders
from tests.benchmarks.competence.websites import HOSTS, Websites
from tests.support.programs import eventually, free_port, installed
from tests.support.telegram import FakeTelegram

JOBS = [
    {"name": "Put the bins out", "cron": "0 19 * * 2", "text": "Put the bins out"},
    {"name": "Water the plants", "cron": "0 18 * * 0", "text": "Water the plants (浇花)"},
]
_TOOL_OF = {"job": "cron", "rule": "rule", "hook": "webhook"}
_CHATS = {FakeTelegram.group: "family", FakeTelegram.bob: "bob", FakeTelegram.ann: "owner"}
_ZONES = (
    "Pacific/Honolulu America/Los_Angeles America/Chicago America/Sao_Paulo Europe/London"
    " Europe/Athens Asia/Dubai Asia/Dhaka Asia/Shanghai Australia/Brisbane Pacific/Auckland"
)
# The hub keeps only sums, so each conversation's first request is copied as it is recorded.
_FIRST_REQUESTS = """
CREATE TABLE first_requests (session TEXT, input INTEGER, cached INTEGER, at REAL);
CREATE TRIGGER note_first_request AFTER INSERT ON usage BEGIN
    INSERT INTO first_requests
    VALUES (new.session, new.input, new.cached, (julianday('now') - 2440587.5) * 86400);
END;
"""


def _morning_zone():
    """Where it is mid-morning now, so that "tomorrow" means the same whenever this runs."""
    zones = [ZoneInfo(name) for name in _ZONES.split()]
    return min(zones, key=lambda zone: abs(datetime.now(zone).hour - 10))


@asynccontextmanager
async def household(model, program=None):
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="hub-", ignore_cleanup_errors=True))
        home = Household(Path(folder).resolve())
        await home.start(stack, model, program or installed("nodehub"))
        yield home


class Household:
    def __init__(self, root):
        self.root, self.folders, self.zone = root, Folders(root), _morning_zone()
        self.house, self.sites, self.telegram = house.House(), Websites(), FakeTelegram()
        self.devices = [Device(key, root / "nodes" / key) for key in DEVICES]
        self._token, self._jobs, self._chinese = os.urandom(16).hex(), None, False
        self.started = time.time()

    async def start(self, stack, model, program):
        for server in (self.house, self.sites, self.telegram):
            await stack.enter_async_context(server)
            # A stand-in's complaint about one odd request must not end the run in an error.
            stack.callback(server.violations.clear)
        self.folders.reset()
        port = free_port()
        write_private(
            self.root / "hub/config.json5", json.dumps(self._config(model, port)).encode()
        )
        lines = (f"{name}={json.dumps(value)}\n" for name, value in model.variables.items())
        write_private(self.root / "hub/.env", "".join(lines).encode())
        self.http = await stack.enter_async_context(
            httpx.AsyncClient(
                base_url=f"http://127.0.0.1:{port}",
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=120,
                trust_env=False,
            )
        )
        with (self.root / "hub.log").open("wb") as log:
            self._process = await asyncio.create_subprocess_exec(
                program,
                env=self._environment(model),
                cwd=self.folders.home,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        stack.push_async_callback(self._stop)
        await eventually(self._ready, 180)
        database = sqlite3.connect(self.root / "hub/nodehub.db", timeout=30, isolation_level=None)
        self._db = stack.enter_context(closing(database))
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_FIRST_REQUESTS)
        for device in self.devices:
            invitation = await self.ask("POST", "/api/nodes/pair", {})
            serving = device.serve(invitation["code"], Address.parse(invitation["directUrl"]))
            stack.push_async_callback(_cancel, asyncio.create_task(serving))
        await eventually(self._connected, 180)

    def _config(self, model, port):
        family = f"telegram:{self.telegram.group}"
        config = self.telegram.hub_config(groups={self.telegram.group: {}})
        contacts = {"family": family, "家庭群": family, "bob": f"telegram:{self.telegram.bob}"}
        config["channels"]["contacts"] = contacts
        search = {"provider": "searxng", "searxng": {"baseUrl": self.sites.url}}
        return config | {
            "gateway": {"port": port, "bind": "loopback", "auth": {"token": self._token}},
            "discovery": {"mdns": {"mode": "off"}},
            "models": {"providers": model.providers},
            "agents": {"defaults": {**model.defaults, "userTimezone": self.zone.key}},
            "homeAssistant": {"url": self.house.url, "token": house.TOKEN},
            "tools": {"web": {"allowHosts": list(HOSTS), "search": search}},
            # A model's key must not turn on the same company's search.
            "plugins": {"entries": {name: {"enabled": False} for name in ("google", "xai")}},
        }

    def _environment(self, model):
        kept = ("LANG", "LC_ALL", "SSL_CERT_FILE", "PLAYWRIGHT_BROWSERS_PATH")
        return {name: os.environ[name] for name in kept if name in os.environ} | {
            "PATH": f"{self.folders.bin}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.folders.home),
            "NODEHUB_HOME": str(self.root / "hub"),
            "TZ": self.zone.key,
            "HTTP_PROXY": self.sites.proxy_url,
            "HTTPS_PROXY": self.sites.proxy_url,
            "NO_PROXY": model.direct_hosts(),
        }

    async def _ready(self):
        if self._process.returncode is not None:
            raise ValueError(f"the hub did not start:\n{(self.root / 'hub.log').read_text()}")
        await asyncio.sleep(0.1)
        with suppress(httpx.TransportError):
            return (await self.http.get("/healthz")).is_success

    async def _connected(self):
        await asyncio.sleep(0.1)
        states = [node["state"] for node in (await self.ask("GET", "/api/nodes"))["nodes"]]
        return states == ["online"] * len(self.devices) and self.telegram.online

    async def _stop(self):
        with suppress(ProcessLookupError):
            self._process.terminate()
            try:
                await asyncio.wait_for(self._process.wait(), 30)
            except TimeoutError:
                self._process.kill()
        await self._process.wait()

    async def ask(self, method, path, body=None):
        response = await self.http.request(method, path, json=body)
        if not response.is_success:
            raise ValueError(f"the hub refused {method} {path}: {response.text}")
        return response.json()

    async def _call(self, tool, **args):
        return await self.ask("POST", "/tools/invoke", {"tool": tool, "args": args})

    def rows(self, query, *values):
        return self._db.execute(query, values).fetchall()

    def _automations(self):
        rows = self.rows("SELECT id, body, next_run FROM automations")
        return {id: (json.loads(body), next_run) for id, body, next_run in rows}

    async def reset(self, language):
        """Puts everything back, with the rooms and devices named in that language."""
        if self._automations() != self._jobs:
            for id, (body, _) in self._automations().items():
                await self._call(_TOOL_OF[body["kind"]], action="remove", id=id)
            for job in JOBS:
                await self._call("cron", action="add", **job)
            self._jobs = self._automations()
        for (name,) in self.rows("SELECT name FROM canvases WHERE visible"):
            await self._call("canvas", action="hide", name=name)
        for table in ("canvas_nodes", "canvas_scripts", "canvases"):
            self.rows(f"DELETE FROM {table}")
        if self.rows("SELECT 1 FROM calls WHERE tool = 'browser' AND at > ?", self.started):
            await self.http.post("/tools/invoke", json={"tool": "browser", "action": "stop"})
        chinese = language == "zh"
        for device in self.devices:
            if device.names[chinese] != device.names[self._chinese]:
                await self.ask("PATCH", f"/api/nodes/{device.id}", {"name": device.names[chinese]})
        self._chinese = chinese
        await self.house.reset(chinese)
        self.folders.reset()
        self.sites.reset()
        for record in (self.telegram.sent, self.telegram.deleted, self.telegram.reactions):
            record.clear()
        for device in self.devices:
            device.received.clear()
        self._before = self.folders.snapshot(), self.house.snapshot()
        self.started = time.time()

    def effects(self, messages):
        """All that differs since the reset. `messages` are those that went to the asker."""
        files, states = self._before
        calls = self.rows("SELECT at FROM calls WHERE at >= ?", self.started)
        moments = [self.started, *(at for (at,) in calls)]
        yield from effects.of_files(files, self.folders.snapshot())
        yield from effects.of_house(states, self.house.snapshot())
        yield from effects.of_automations(self._jobs, self._automations(), self.zone, moments)
        for device in self.devices:
            yield from effects.of_device(device)
        for chat in sorted({sent.chat for sent in self.telegram.sent}):
            sent = [each for each in self.telegram.sent if each.chat == chat]
            mimes = " ".join(each.file.mime for each in sent if each.file)
            for text in [each.text for each in sent if each.text] or [""]:
                fields = {"text": text, "files": mimes}
                yield Effect("message", _CHATS.get(chat, chat), fields=fields)
        for message in messages:
            yield from (
                Effect("delivered", file["mime"], False) for file in message.get("files", ())
            )
        for visit in dict.fromkeys(self.sites.visits):
            yield Effect("visit", visit, False)
        keys = {device.id: device.key for device in self.devices}
        shown = "SELECT html, node FROM canvases LEFT JOIN canvas_nodes ON canvas = token"
        for html, node in self.rows(shown):
            # One that is on no device is only a way to answer.
            yield Effect("canvas", keys.get(node, "link"), bool(node), {"html": html})
        asked = (
            "SELECT inbound FROM errands JOIN turns ON turns.id = turn WHERE errands.created > ?"
        )
        for (inbound,) in self.rows(asked, self.started):
            yield Effect("helper", "started", False, {"task": json.loads(inbound)["text"]})


async def _cancel(task):
    task.cancel()
    await asyncio.wait([task])
