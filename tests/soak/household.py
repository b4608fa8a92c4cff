"""Everything around the hub under soak: a broker, a chat app, a web site and a hundred nodes.

Every action leaves a mark with its own token outside the hub, so that runs can be counted.
"""

import asyncio
import logging
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, suppress

import httpx
from aiohttp import web

from node_client.capabilities import Reply
from tests.support.automation import Bystander, add, step
from tests.support.chat import WebPlatform
from tests.support.gadgets import Gadget
from tests.support.hubs import HubProcess, merged
from tests.support.model import ScriptedModel
from tests.support.mosquitto import Mosquitto
from tests.support.nodes import Program, invite, listed
from tests.support.programs import eventually
from tests.support.telegram import FakeTelegram
from tests.support.web import ALLOWED

PEOPLE = [str(person) for person in range(1001, 1051)]
COMPUTERS = [f"pc {number}" for number in range(3)]
GADGETS = [f"gadget {number}" for number in range(97)]
HOOKS = [f"hook-{number}" for number in range(3)]
MODEL_TIMEOUT = 4


class Chats(FakeTelegram):
    """Hands each person their messages as they arrive."""

    def __init__(self):
        super().__init__()
        self.inboxes = defaultdict(asyncio.Queue)

    def record(self, chat, **details):
        sent = super().record(chat, **details)
        self.inboxes[sent.chat].put_nowait(sent.text)
        return sent


class Site(WebPlatform):
    def __init__(self, marks):
        super().__init__()
        self.marks = marks

    def routes(self):
        return [web.get("/mark/{token}", self._mark), web.get("/{other:.*}", self._nothing)]

    async def _mark(self, request):
        token = request.match_info["token"]
        self.marks.append(token)
        return web.Response(text=f"<h1>marked {token}</h1>", content_type="text/html")

    async def _nothing(self, request):
        return web.Response(status=204)


class MarkingGadget(Gadget):
    def __init__(self, journal_file, marks):
        super().__init__(journal_file)
        self.marks = marks

    async def run(self, command, params, blob=b""):
        self.marks.append(params["title"])
        await asyncio.sleep(0.2)
        return Reply({"note": f"marked {params['title']}"})


class Household:
    def __init__(self, folder):
        self.folder, self._stack = folder, AsyncExitStack()
        self._marks, self._marks_file = [], folder / "marks"
        self.harmless, self.risky = folder / "mark", folder / "mark-with-approval"
        self.computers, self.gadgets = [], []

    def runs(self):
        """How often each token's action took place."""
        return Counter([*self._marks, *self._marks_file.read_text().split()])

    def page(self, path):
        return self.site.url.replace("127.0.0.1", "localhost") + path

    async def insist(self, method, path, **request):
        """As a careful script would: the same request again, until the hub answers it."""
        while True:
            with suppress(httpx.TransportError):
                response = await self.hub.http.request(method, path, **request)
                if response.status_code != 503:
                    return response.json()
            await asyncio.sleep(0.3)

    async def online(self):
        return {
            name: node["id"] for name, node in (await listed(self.hub)).items() if node["online"]
        }

    async def everyone_online(self):
        async def check():
            await asyncio.sleep(0.3)
            nodes = await self.online()
            return nodes if len(nodes) >= len(COMPUTERS) + len(GADGETS) else None

        return await eventually(check, 180)

    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            await self._start_services(stack)
            await self._pair_nodes(stack)
            await self._add_automations()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def _start_services(self, stack):
        self._marks_file.touch()
        for script in (self.harmless, self.risky):
            script.write_text(
                f'#!/bin/sh\necho "$1" >> "{self._marks_file}"\nsleep 0.2\necho "marked $1"\n'
            )
            script.chmod(0o755)
        self.broker = Mosquitto(self.folder)
        self.broker.start()
        stack.callback(self.broker.stop)
        self.model = await stack.enter_async_context(ScriptedModel())
        self.chats = await stack.enter_async_context(Chats())
        self.site = await stack.enter_async_context(Site(self._marks))
        self.sensor = await stack.enter_async_context(Bystander(self.broker.url))
        # A small window, so that conversations are compacted many times.
        provider = self.model.provider(contextWindow=9000) | {"timeoutSeconds": MODEL_TIMEOUT}
        config = {
            "mqtt": {"url": self.broker.url},
            "models": {"providers": {"test": provider}},
            # The scripted model reads tokens, not wording, so it needs every tool.
            "agents": {"defaults": {"toolSelection": "all"}},
            "channels": {"telegram": self.chats.config(allowFrom=PEOPLE)},
            "commands": {"ownerAllowFrom": [f"telegram:{person}" for person in PEOPLE]},
            "tools": {"exec": {"allowlist": [f"{self.harmless} *"]}},
        }
        self.hub = HubProcess(self.folder / "hub", self.model, merged(ALLOWED, config))
        stack.push_async_callback(self.hub.stop)
        stack.push_async_callback(self.hub.http.aclose)
        await self.hub.start()

    async def _pair_nodes(self, stack):
        # A hundred nodes would each report every outage.
        log = logging.getLogger("node_client")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.ERROR)
        for name in COMPUTERS:
            code, address = await invite(self.hub)
            node = Program(self.folder / f"{name}.log", {"NODEHUB_NODE_HOME": self.folder / name})
            node.start(
                "nodehub-node", "join", code, "--hub", address, "--name", name, "--allow", "run"
            )
            stack.callback(node.kill)
            self.computers.append(node)
        for name in GADGETS:
            gadget = MarkingGadget(self.folder / f"{name}.db", self._marks)
            self.gadgets.append(await gadget.join(self.hub, name, stack))

    async def _add_automations(self):
        marking = {
            "steps": [step("exec", command=f"{self.harmless} {{{{ payload.token }}}}")],
            "maxPerHour": 100_000,
            "to": "none",
        }
        self.hook_secret = "the-secret-of-every-hook"
        for name in HOOKS:
            await add(self.hub, "webhook", name=name, secret=self.hook_secret, perMinute=600)
            await add(self.hub, "rule", name=name, when={"hook": name}, **marking)
        await add(self.hub, "rule", name="sensor", when={"mqtt": "house/sensor"}, **marking)
        await add(self.hub, "cron", name="pulse", every="2s", steps=[step("node_list")], to="none")
