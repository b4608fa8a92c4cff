"""Takes down the public surface of one version: what it accepts, and what it answers."""

import json
import re
from collections import defaultdict
from pathlib import Path

from tests.compatibility.compare import result_fields
from tests.support.automation import step
from tests.support.chatting import connected
from tests.support.hubs import run_command
from tests.support.nodes import until_state
from tests.support.website import Answer

GROUPS = "runtime fs web ui messaging memory sessions automation nodes home".split()
PROFILES = "minimal coding messaging full".split()
OTHER_TOOL_NAMES = (
    "bash apply-patch web_search web_fetch sessions_list sessions_history sessions_send "
    "sessions_spawn automations nodes"
).split()


async def accepted(version, start_hub, configs):
    """The inputs and names of this version, and which of these configs it refuses."""
    hub = await start_hub(start=False)
    script = Path(__file__).with_name("describe.py")
    done = await run_command(version.python, script, env=hub.env, stdin=json.dumps(configs))
    return done.json()


async def policy_names(hub):
    """Which tools each group and profile holds, and which other names reach a tool."""
    names = []
    for name in OTHER_TOOL_NAMES:
        if (await hub.call(name, noSuchArgument=1)).status == 400:
            names.append(f"tool name {name}")
    blocks = {f"group:{name}": {"allow": [f"group:{name}"]} for name in GROUPS}
    blocks |= {f"profile {name}": {"profile": name} for name in PROFILES}
    for label, block in blocks.items():
        hub.configure(tools={"allow": None, "profile": None} | block)
        tools = (await hub.http.get("/api/policy")).json()["tools"]
        allowed = [tool for tool, decision in tools.items() if decision["allowed"]]
        # A refused config would leave the last one in force.
        assert label == "profile full" or len(allowed) < len(tools), label
        names += [f"{tool} in {label}" for tool in allowed]
    return sorted(names)


class Tour:
    """Uses a hub and a node as scripts do, and notes the fields and topics that come back."""

    def __init__(self, version, request, bystander):
        self.version, self.fixture, self.bystander = version, request.getfixturevalue, bystander
        self._fields, self.names = defaultdict(lambda: defaultdict(set)), set()

    async def take(self, hub_process, telegram):
        self.site, broker = self.fixture("site"), self.fixture("mosquitto").url
        self.fixture("chromium_program")
        config = telegram.hub_config()
        config["channels"]["mqtt"] = {"allowFrom": ["doorbell"]}
        self.hub = await self.version.start_hub(
            hub_process,
            **config,
            mqtt={"url": broker},
            homeAssistant={
                "mqtt": {"url": broker, "allowTopics": ["house/#"]},
                "expose": {"cameras": True, "ask": True},
            },
            tools={"web": {"allowHosts": ["localhost"], "search": {"provider": "searxng"}}},
            plugins={
                "entries": {"searxng": {"config": {"webSearch": {"baseUrl": self.site.url("/s")}}}}
            },
            hooks={"token": "the-token-for-hooks"},
        )
        await connected(self.hub)
        await self._local_tools()
        await self._web_tools()
        await self._automations()
        await self._routes()
        await self._node()
        await self._topics()
        await self._commands()
        results = {
            call: {path: sorted(kinds) for path, kinds in fields.items()}
            for call, fields in self._fields.items()
        }
        return {"results": results, "names": sorted(self.names)}

    def note(self, label, value):
        for path, kind in result_fields(value):
            self._fields[label][path].add(kind)
        return value

    async def call(self, tool, /, **args):
        reply = await self.hub.call(tool, **args)
        assert reply.ok, f"{tool} {args}: {reply.text}"
        self.note(
            "POST /tools/invoke", reply.body | {"result": reply.body["result"] | {"details": {}}}
        )
        return self.note(f"{tool} {args.get('action', '')}".strip(), reply.details)

    async def ask(self, method, path, label=None, **options):
        response = await self.hub.http.request(method, path, **options)
        return self.note(f"{method} {label or path} {response.status_code}", response.json())

    async def _local_tools(self):
        call = self.call
        await call("write", path="list.txt", content="tea\n")
        await call("edit", path="list.txt", oldText="tea", newText="milk")
        await call("read", path="list.txt")
        await call("apply_patch", input="*** Begin Patch\n*** Add File: b.txt\n+b\n*** End Patch")
        await call("exec", command="echo hello")
        job = (await call("exec", command="sleep 60", background=True))["sessionId"]
        for action in ("list", "poll", "log", "kill"):
            await call("process", action=action, sessionId=job)
        note = await call("memory_save", text="The key is in the shed.")
        await call("memory_search", query="key")
        await call("memory_get", path=note["path"])
        await self.hub.chat("Hello")
        await self.hub.chat("Hello", session="other")
        await call("session_status")
        await call("session_list", messageLimit=1)
        await call("session_history", sessionKey="main")
        await call("session_send", sessionKey="agent:main:other", message="Hello")
        await call("session_spawn", task="Count the spoons.")
        await call("message", action="send", target="telegram:101", message="Hello")
        await call("mqtt_publish", topic="house/bell", payload="ring")

    async def _web_tools(self):
        found = {"results": [{"url": "https://example.org/", "title": "Tide mills"}]}
        self.site.add("/s/search", Answer(json.dumps(found), "application/json"))
        await self.call("search", query="mills")
        await self.call("fetch", url=self.site.url("/article"))
        await self.call("browser", action="open", url=self.site.url("/article"))
        for action in ("snapshot", "screenshot", "tabs", "profiles", "stop"):
            await self.call("browser", action=action)
        await self.call("canvas", action="present", content="# Hello")
        await self.ask("GET", "/api/canvases")
        await self.call("canvas", action="hide")

    async def _automations(self):
        call = self.call
        await call("cron", action="add", name="a", every="1h", steps=[step("session_status")])
        await call("rule", action="add", name="a", when={"mqtt": "house/door"}, text="Open")
        secret = (await call("webhook", action="create", name="a", text="Called"))["secret"]
        headers = {"Authorization": f"Bearer {secret}", "Idempotency-Key": "1"}
        for _ in range(2):
            await self.ask("POST", "/hooks/a", json={}, headers=headers)
        for tool in ("cron", "rule"):
            await call(tool, action="run", name="a")
            for action in ("test", "history", "list", "pause", "resume", "runs", "status"):
                await call(tool, action=action, name="a")
        await call("webhook", action="call", url=self.site.url("/article"), method="GET")
        schedule, payload = {"kind": "every", "everyMs": 3_600_000}, {"kind": "systemEvent"}
        job = {"name": "b", "schedule": schedule, "payload": payload | {"text": "Tick"}}
        await call("cron", action="create", job=job)
        headers = {"Authorization": "Bearer the-token-for-hooks"}
        await self.ask("POST", "/hooks/wake", json={"text": "Wake up"}, headers=headers)
        await self.ask("POST", "/hooks/agent", json={"message": "Hello"}, headers=headers)

    async def _routes(self):
        ask = self.ask
        for path in ("/healthz", "/v1/models", "/channels"):
            await ask("GET", path)
        said = {"model": "nodehub", "messages": [{"role": "user", "content": "Hello"}]}
        await ask("POST", "/v1/chat/completions", json=said)
        stream = await self.hub.http.post("/v1/chat/completions", json=said | {"stream": True})
        for chunk in re.findall(r"^data: (\{.*)", stream.text, re.M):
            self.note("POST /v1/chat/completions, streamed", json.loads(chunk))
        await ask("POST", "/tools/invoke", json={"tool": "no_such_tool"})
        await ask("POST", "/tools/invoke", json={"tool": "read", "args": {"path": "none.txt"}})
        await ask("POST", "/tools/invoke", json={}, headers={"Authorization": "Bearer wrong"})
        touch = {"tool": "exec", "args": {"command": "touch made"}}
        approval = (await ask("POST", "/tools/invoke", json=touch))["error"]["approvalId"]
        await ask("GET", "/approvals")
        await ask("POST", f"/approvals/{approval}", "/approvals/ID", json={"answer": "always"})
        await ask("GET", f"/approvals/{approval}?wait=60", "/approvals/ID")
        await ask("GET", "/approvals")
        metrics = (await self.hub.http.get("/metrics")).text
        self.names |= {f"metric {name}" for name in re.findall(r"# TYPE (nodehub_\w+)", metrics)}

    async def _node(self):
        folder = self.fixture("tmp_path")
        (shared := folder / "Shared").mkdir()
        options = ["--allow", "run", "--share", shared, "--camera", self.fixture("qr_video")]
        await self.version.join(self.fixture("program"), self.hub, folder / "desk", *options)
        self.node = (await until_state(self.hub, "desk", "online"))["id"]
        call = self.call
        await call("node_list")
        await call("node_run", command="echo hello")
        await call("node_notify", title="Hello")
        await call("node_camera", action="snap")
        await call("node_file", action="put", hubPath="list.txt", path="Shared")
        await call("node_file", action="list", path="Shared")
        await call("node_file", action="get", path="Shared/list.txt")

    async def _topics(self):
        bystander = self.bystander
        await bystander.hears("/availability")
        hub_id = next(m.topic for m in bystander.seen if "/ha/" in m.topic).split("/")[1]
        base = f"nodehub/{hub_id}/ha"
        await bystander.say(f"{base}/{self.node}/photo/set", "PRESS")
        await bystander.hears(f"{self.node}/photo")
        await bystander.say(f"{base}/hub/ask/set", "Is it raining?")
        await bystander.hears("/hub/reply", lambda payload: b"raining" in payload)
        await bystander.say("nodehub-chat/doorbell/in", {"id": "1", "text": "Hello"})
        await bystander.hears("doorbell/out")
        await bystander.hears(f"_{self.node}/config", lambda payload: b"photo/set" in payload)

        def general(text):
            return text.replace(hub_id, "HUB").replace(self.node, "NODE")

        for message in bystander.seen:
            topic = general(message.topic)
            if topic.startswith(("nodehub", "homeassistant")):
                self.names.add(f"topic {topic}")
            # A turn that ends quickly may send no "typing".
            is_json = "/node/" not in topic and message.payload.startswith(b"{")
            if is_json and b'"typing"' not in message.payload:
                payload = self.note(f"topic {topic}", json.loads(message.payload))
                for key, part in payload.get("components", {}).items():
                    # A battery is there only on some machines.
                    if key != "battery" and "unique_id" in part:
                        self.names.add(f"entity {general(part['unique_id'])}")

    async def _commands(self):
        await self.hub.cli("secret", "set", "shop", "--host", "localhost", stdin="a-password")
        waiting = await self.hub.cli("call", "exec", '{"command": "mkdir made2"}', "--json")
        self.names.add(f"exit code {waiting.code} for a call that waits")
        approval = self.note("nodehub call", json.loads(waiting.out))["error"]["approvalId"]
        lines = "approvals status nodes channels audit policy pair link open backup".split()
        for line in (*lines, "secret list"):
            self.note(f"nodehub {line}", (await self.hub.cli(*line.split(), "--json")).json())
        self.note("nodehub approve", (await self.hub.cli("approve", approval, "--json")).json())
