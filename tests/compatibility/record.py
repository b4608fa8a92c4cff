"""Records a release by running it: RELEASE=COMMIT uv run pytest tests/compatibility/record.py

pytest runs this file only when it is named. It is written for pytest to use the same stand-ins
for the model and for Telegram as the tests do.
"""

import asyncio
import base64
import json
import os
import re
import tarfile

import pytest

from tests.compatibility import phone_storage, stored
from tests.compatibility.surface import Tour, accepted, policy_names
from tests.compatibility.versions import RECORDS, installed_release
from tests.support.automation import ended, step
from tests.support.chatting import connected, picture, report
from tests.support.model import call
from tests.support.nodes import until_state
from tests.support.phone import pairing_link
from tests.support.programs import eventually
from tests.support.website import redirect

pytestmark = pytest.mark.slow

CONFIG = """\
// The household's own comment.
{
  gateway: { port: PORT, bind: "loopback" },
  discovery: { mdns: { mode: "off", name: "Home" } },
  models: { providers: { test: {
    baseUrl: "${MODEL_URL}", apiKey: "none", api: "openai-completions",
    models: [{ id: "scripted", contextWindow: 100000, input: ["text", "image"] }, { id: "other" }],
  } } },
  agents: {
    defaults: { model: "test/scripted", userTimezone: "Asia/Shanghai" },
    entries: { main: {}, study: { workspace: "STUDY" } },
  },
  tools: { web: { allowHosts: ["localhost"] } },
  channels: { telegram: { botToken: "${TELEGRAM_BOT_TOKEN}", apiRoot: "${TELEGRAM_URL}" } },
  homeAssistant: { mqtt: { url: "${HOUSE_BROKER}" } },
  hooks: { token: "the-token-for-hooks" },
  rules: [{ name: "In config", when: { mqtt: "house/window" }, text: "The window moved" }],
}
"""
# Validators accept these before the schema sees them, so the schema does not show them.
OTHER_SPELLINGS = """{
  tools: { exec: { timeoutSec: 5 }, web: { allowHosts: "localhost" } },
  agents: { defaults: { model: "openai/gpt-5", sandbox: { docker: { memory: "512m" } } } },
  channels: { discord: { token: "token", allowFrom: [1], guilds: {
    "1": { allow: true, users: ["2"], toolsBySender: { "*": { deny: ["exec"] } } },
  } } },
}"""


@pytest.fixture
def release():
    return installed_release(os.environ["RELEASE"])


@pytest.fixture
def folder():
    return RECORDS / os.environ["RELEASE"]


def save(path, value, depth):
    """JSON with one line for each entry at `depth`, which keeps it short and easy to search."""

    def lines(value, depth):
        if not depth or not value or not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, list):
            return "[\n" + ",\n".join(lines(item, 0) for item in value) + "\n]"
        entries = (f"{json.dumps(key)}: {lines(item, depth - 1)}" for key, item in value.items())
        return "{\n" + ",\n".join(entries) + "\n}"

    path.write_text(lines(value, depth) + "\n", encoding="utf-8")


def config_examples(source):
    examples = {"other spellings": OTHER_SPELLINGS}
    examples |= {file.name: file.read_text() for file in sorted(source.glob("config/*.json5"))}
    for page in sorted(source.glob("docs/**/*.md")):
        for number, text in enumerate(re.findall(r"```json5\n(.*?)```", page.read_text(), re.S)):
            whole = re.sub(r"^\s*//.*", "", text, flags=re.M).lstrip().startswith("{")
            examples[f"{page.relative_to(source)} {number}"] = text if whole else f"{{{text}}}"
    return examples


async def test_record_what_it_accepts(release, folder, start_hub, hub_process):
    configs = config_examples(release.python.parents[2] / "source")
    surface = await accepted(release, start_hub, configs)
    assert surface.pop("refused") == []
    policy = await policy_names(await release.start_hub(hub_process))
    save(folder / "accepts.json", surface | {"policy": policy, "configs": configs}, 3)


async def test_record_what_it_answers(release, folder, request, hub_process, telegram, bystander):
    answers = await Tour(release, request, bystander).take(hub_process, telegram)
    save(folder / "answers.json", answers, 2)


@pytest.mark.timeout(600)
async def test_record_what_it_stores(release, folder, request, hub_process, telegram, open_phone):
    hub = await hub_process(start=False)
    household = Household(release, hub, telegram, request.getfixturevalue)
    await household.move_in()
    await household.converse()
    await household.automate()
    await household.pair_computers()
    await household.pair_phone(open_phone)
    await household.sign_in()
    await household.link_people()
    await household.leave_work_open()
    await household.pack(folder / "stored.jsonl")


class Household:
    """Gives a release something of every kind to store. `notes` is what its people keep."""

    def __init__(self, release, hub, telegram, fixture):
        self.release, self.hub, self.telegram, self.notes = release, hub, telegram, {}
        self.model, self.program = fixture("model"), fixture("program")
        self.broker, self.site = fixture("mosquitto"), fixture("site")
        self.home, self.outside = hub.workspace.parent, fixture("tmp_path") / "outside"

    async def call(self, tool, /, **args):
        reply = await self.hub.call(tool, **args)
        if reply.approval_id:
            reply = await self.hub.approve(reply.approval_id)
        return reply.details

    async def post(self, path, body=None, **options):
        return (await self.hub.http.post(path, json=body, **options)).raise_for_status().json()

    async def cli(self, *line, **options):
        done = await self.hub.cli(*line, **options)
        assert done.code == 0, done.err
        return done.out

    async def move_in(self):
        hub, study = self.hub, self.outside / "study"
        files = {
            self.home / "config.json5": CONFIG.replace("PORT", str(hub.port)).replace(
                "STUDY", str(study)
            ),
            self.home / ".env": f"MODEL_URL={self.model.url}\nHOUSE_BROKER={self.broker.url}\n"
            f"TELEGRAM_URL={self.telegram.url}\nTELEGRAM_BOT_TOKEN={self.telegram.token}\n",
            hub.workspace / "SOUL.md": "Speak like a lighthouse keeper.\n",
            hub.workspace / "skills/bins/SKILL.md": "---\nname: bins\n"
            "description: Which bin goes out.\n---\nThe green one.\n",
            study / "SOUL.md": "Speak like a librarian.\n",
            self.outside / "Shared/note.txt": "from the desk\n",
        }
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        hub.command = self.release.command("nodehub")
        await hub.start()
        self.notes["token"] = (await self.cli("token")).strip()
        hub.http.headers["Authorization"] = f"Bearer {self.notes['token']}"
        await connected(hub)

    async def converse(self):
        hub, model = self.hub, self.model
        await self.call("memory_save", text="The spare key is in the shed.")
        await self.call("memory_save", text="Ann is allergic to walnuts.", pin=True)
        await self.call("memory_save", text="垃圾周二收。", shared=True)
        self.notes["picture"] = base64.b64encode(picture()).decode()
        image = {"url": f"data:image/jpeg;base64,{self.notes['picture']}"}
        parts = [{"type": "text", "text": "这是什么?"}, {"type": "image_url", "image_url": image}]
        model.script(call("memory_search", query="spare key"), "A red square.")
        await self.post(
            "/v1/chat/completions",
            {"model": "nodehub", "messages": [{"role": "user", "content": parts}]},
            headers={"x-openclaw-session-key": "album"},
        )
        self.notes["tokens"] = (await self.call("session_status", sessionKey="agent:main:album"))[
            "inputTokens"
        ]
        for text in ("Plan a trip.", "By train."):
            await hub.chat(text, session="trip")
        model.script("They are going to Suzhou.")
        await hub.chat("/compact", session="trip")
        await hub.chat("/model test/other", session="trip")
        remembered = await hub.call("exec", command="touch remembered")
        assert (await hub.approve(remembered.approval_id, "always")).ok
        (hub.workspace / "remembered").unlink()
        write = {"tool": "write", "args": {"path": "once.txt", "content": "1"}}
        self.notes["repeatable"] = write | {"idempotencyKey": "the-key"}
        await self.post("/tools/invoke", self.notes["repeatable"])
        (hub.workspace / "once.txt").unlink()

    async def automate(self):
        call = self.call
        await call("cron", action="add", name="Bread", at="20m", text="Take the bread out")
        await call("cron", action="add", name="Brief", cron="0 8 * * *", prompt="Brief me")
        await call("cron", action="pause", name="Brief")
        tidy = [step("exec", command="echo ran >> tidied.txt")]
        await call("cron", action="add", name="Tidy", every="25m", steps=tidy, to="none")
        await call("cron", action="run", name="Tidy")
        await ended(self.hub, "cron", "Tidy")
        await call("rule", action="pause", name="In config")
        door = {"when": {"mqtt": "house/door"}, "text": "The door is {{ payload }}"}
        await call("rule", action="add", name="Door", **door)
        hook = await call("webhook", action="create", name="deploy", text="Now {{ payload.v }}")
        self.notes["hook"] = hook["secret"]
        headers = {"Authorization": f"Bearer {hook['secret']}", "Idempotency-Key": "first"}
        await self.post("/hooks/deploy", {"v": 1}, headers=headers)
        await ended(self.hub, "webhook", "deploy")

    async def pair_computers(self):
        hub, nodes = self.hub, {}
        options = ["--allow", "run", "--share", self.outside / "Shared", "--deny", "screen"]
        for name in ("desk", "lost"):
            nodes[name] = await self.release.join(self.program, hub, self.outside / name, *options)
            await until_state(hub, name, "online")
        await self.call("node_notify", node="desk", title="Before")
        line = {"command": "echo ran >> ran.txt", "workdir": str(self.outside / "Shared")}
        waiting = await hub.call("node_run", node="desk", **line)
        self.notes["nodeApproval"] = waiting.approval_id
        for name, node in nodes.items():
            await node.stop()
            await until_state(hub, name, "offline")
        await self.call("node_notify", node="desk", title="While you slept")
        await self.cli("nodes", "remove", "lost")
        code = json.loads(await self.cli("pair", "--json"))["code"]
        line = ["worker", "web", "--code", code, "--hub", f"127.0.0.1:{hub.port + 1}"]
        worker = self.program(NODEHUB_HOME=self.outside / "helper")
        worker.start(self.release.command("nodehub"), *line, "--name", "helper")
        await until_state(hub, "helper", "online")
        await worker.stop()
        self.notes["pairingCode"] = json.loads(await self.cli("pair", "--json"))["code"]
        for name, home in (("nodehub", self.home), ("nodehub-node", self.outside / "desk")):
            shell = self.program(NODEHUB_HOME=home, NODEHUB_NODE_HOME=home, PATH="/usr/bin:/bin")
            unit = await shell.run(self.release.command(name), "service", "show")
            (self.outside / f"{name}.service").write_text(unit.out)

    async def pair_phone(self, open_phone):
        phone = await open_phone(await pairing_link(self.hub))
        await phone.page.evaluate(phone_storage.KEEP_KEYS_READABLE)
        await phone.pair("Kitchen")
        await until_state(self.hub, "Kitchen", "online")
        menu = '<h1>Menu</h1><button data-action="order">Soup</button>'
        self.notes["canvas"] = (await self.call("canvas", content=menu, node="Kitchen"))["url"]
        script = "document.querySelector('h1').textContent = 'Menu of the day'"
        await self.call("canvas", action="eval", content=script)
        storage = await phone.page.evaluate(phone_storage.SAVE)
        self.notes["phone"] = storage.replace(f":{self.hub.port + 1}/", ":@HTTPS@/")
        await phone.context.close()

    async def sign_in(self):
        link = json.loads(await self.cli("open", "--json"))["url"]
        code = {"code": link.partition("#sign-in=")[2], "label": "Laptop"}
        self.notes["browser"] = (await self.post("/api/page/sign-in", code))["token"]
        await self.cli("secret", "set", "shop", "--host", "localhost", stdin="shop-password")
        enter = redirect("/shop/basket", **{"Set-Cookie": "user=ann; Path=/; Max-Age=86400"})
        await self.call("browser", action="open", url=self.site.add("/enter", enter))
        await self.call("browser", action="stop")

    async def link_people(self):
        telegram = self.telegram
        for person, options in ((telegram.bob, ["--member", "Mum"]), (telegram.ann, [])):
            await telegram.say(
                person, json.loads(await self.cli("link", *options, "--json"))["code"]
            )
            await telegram.until(lambda person=person: telegram.texts(person))
        await telegram.say(telegram.ann, "/activation always family", group=True)
        await telegram.hears("every message")
        unused = await self.cli("link", "--member", "Uncle", "--json")
        self.notes["linkCode"] = json.loads(unused)["code"]

    async def leave_work_open(self):
        hub, model, telegram = self.hub, self.model, self.telegram
        model.script(call("exec", command="echo ran >> approved.txt"))
        await telegram.say(telegram.ann, "Write the file.")
        request = await telegram.until(lambda: next((s for s in telegram.sent if s.buttons), None))
        waiting = await hub.approvals()
        self.notes["approval"] = next(each["id"] for each in waiting if each["tool"] == "exec")
        self.notes["request"] = {key: vars(request)[key] for key in ("id", "text", "buttons")}

        await self.call("exec", command="sleep 600", background=True)
        model.script(lambda _: asyncio.Event().wait())
        await self.call("session_spawn", task="Count the spoons.", label="spoons")
        await eventually(lambda: "Count the spoons." in model.requests[-1].question)
        wake = {"text": "The parcel has come.", "mode": "next-heartbeat", "agentId": "study"}
        await self.post(
            "/hooks/wake", wake, headers={"Authorization": "Bearer the-token-for-hooks"}
        )

        telegram.failures += [502] * 1000
        model.script("Dinner is at seven.")
        await telegram.say(telegram.bob, "When is dinner?")
        await eventually(lambda: telegram.refused_at)
        assert (await report(hub))["channels"][0]["queued"] == 1

    async def pack(self, target):
        hub, backup = self.hub, self.outside.with_name("backup")
        with tarfile.open(
            json.loads(await self.cli("backup", f"{backup}.tgz", "--json"))["path"]
        ) as tar:
            tar.extractall(backup, filter="tar")
        await hub.stop()
        stored.pack(
            target,
            folders={"home": self.home, "outside": self.outside, "backup": backup},
            places={
                "@HOME@": self.home,
                "@OUTSIDE@": self.outside,
                "@PYTHON@": self.release.python,
            },
            ports={
                "@HTTP@": hub.port,
                "@HTTPS@": hub.port + 1,
                "@MQTT@": hub.port + 2,
                "@MODEL@": self.model.port,
                "@TELEGRAM@": self.telegram.address[1],
                "@BROKER@": self.broker.port,
            },
            notes=self.notes,
        )
