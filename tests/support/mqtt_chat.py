"""A script on a real broker, with the same manners as the fake chat platforms."""

import base64
import json

from node_client.broker import Broker
from node_client.mqtt import MqttClient
from tests.support.chat import Platform, Upload
from tests.support.programs import eventually


class MqttScript(Platform):
    channel = "mqtt"
    features = frozenset({"buttons", "threads"})
    ann, bob, eve = "ann", "bob", "eve"

    def __init__(self, url):
        super().__init__()
        self.url = url
        self.client = MqttClient(Broker.from_url(url))
        self.events = []
        self._chunks = {}

    async def __aenter__(self):
        self.client.subscribe("nodehub-chat/+/out", self._on_message, qos=1)
        self.client.subscribe("nodehub-chat/+/event", self._on_message, qos=1)
        await self.client.__aenter__()
        await eventually(lambda: self.client.connected)
        return self

    async def __aexit__(self, *error):
        await self.client.__aexit__(*error)

    def config(self, **more):
        return {"progress": True, **more}

    def hub_config(self, **more):
        return super().hub_config(**more) | {"mqtt": {"url": self.url}}

    async def say(self, sender, text="", *, thread=None, file=None):
        request = {"id": self.new_id(), "text": text, "thread": thread}
        if file:
            request["files"] = [vars(file) | {"data": base64.b64encode(file.data).decode()}]
        self._last = f"nodehub-chat/{sender}/in", json.dumps(request)
        await self.redeliver()
        return request["id"]

    async def redeliver(self):
        assert await self.client.publish(*self._last, qos=1)

    async def start_thread(self):
        return "porch"

    async def press(self, sender, sent, label):
        await self.say(sender, sent.buttons[label])

    def _on_message(self, message):
        chat, body = message.topic.split("/")[1], json.loads(message.payload)
        place = {
            "id": body.get("id"),
            "thread": body.get("thread"),
            "reply_to": body.get("replyTo"),
        }
        self.events.append(body)
        match body["type"]:
            case "message":
                buttons = {one["label"]: one["command"] for one in body.get("buttons", ())}
                self.record(chat, text=body["text"], buttons=buttons, **place)
            case "file":
                chunks = self._chunks.setdefault(body["id"], [])
                chunks.append(base64.b64decode(body["data"]))
                if body["part"] == body["parts"]:
                    file = Upload(body["name"], body["mime"], b"".join(chunks))
                    self.record(chat, file=file, **place)
            case "edit":
                vars(self.find(body["id"])).update(text=body["text"], buttons={})
            case "delete":
                self.deleted.append(body["id"])
            case "reaction":
                self.reactions.append((body["id"], body["emoji"]))
            case "typing":
                self.typing.append(chat)
