"""Wires Home Assistant into the hub: its API, its broker and Assist's token."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from hub.core.api.server import HttpAccess, same_secret
from hub.core.config.settings import ConfigChanged
from hub.core.dispatch.approval_store import ApprovalDecided, ApprovalWanted
from hub.core.dispatch.program_principals import guest
from hub.core.hub import Hub
from hub.core.providers.budget import UsageRecorded
from hub.core.status import Health
from hub.features.home_assistant.api import HomeAssistantApi
from hub.features.home_assistant.broker import HouseBroker
from hub.features.home_assistant.config import HomeAssistant, HomeAssistantKeys, HouseMqtt
from hub.features.home_assistant.mqtt_commands import MqttCommands
from hub.features.home_assistant.mqtt_discovery import Json, Topics
from hub.features.home_assistant.recorder import Recorder
from hub.features.home_assistant.situation import HouseSituation
from hub.features.home_assistant.state_publisher import StatePublisher
from hub.features.nodes.service import Nodes
from node_client.broker import Broker
from node_client.mqtt import MqttClient, MqttMessage
from tools.events import NodeEvent
from tools.home.call import home_call
from tools.home.history import home_history
from tools.home.publish import mqtt_publish
from tools.home.states import home_states

GOODBYE_SECONDS = 3


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    links = Connections(hub)
    api, broker = hub.provide(links.api), hub.provide(links.broker)
    hub.tools.add(
        replace(home_states.using(api, hub.media), offered=lambda: api.configured),
        replace(home_call.using(api, hub.events), offered=lambda: api.configured),
        replace(home_history.using(api, Recorder(api)), offered=lambda: api.configured),
        replace(
            mqtt_publish.using(broker, hub.events), offered=lambda: bool(broker.allowed_topics)
        ),
    )
    hub.situation.add(HouseSituation(api).find)
    hub.http.authenticators.append(links.recognise_assist)
    hub.status.add(links.health)
    links.follow_config()
    undo = hub.events.subscribe(ConfigChanged, links.follow_config)
    try:
        yield
    finally:
        undo()
        await links.close()


class Connections:
    """Each connection is a task, replaced when the settings that it was made from change."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self.api = HomeAssistantApi(
            self._settings, lambda: hub.settings.current.timezone, hub.events
        )
        self.broker = HouseBroker(self._settings, hub.need(MqttClient))
        self._client: MqttClient | None = None
        self._problem: str | None = None
        self._tasks: dict[str, tuple[object, asyncio.Task[None]]] = {}

    def _settings(self) -> HomeAssistant:
        return HomeAssistantKeys.of(self._hub.settings.current).home_assistant

    def follow_config(self, _: object = None) -> None:
        settings = self._settings()
        mqtt = settings.mqtt.model_copy(update={"allow_topics": ()})
        self._keep("api", (settings.url, settings.token), self.api.run)
        self._keep("mqtt", mqtt, lambda: self._join_broker(mqtt))

    def _keep(
        self, name: str, made_from: object, work: Callable[[], Coroutine[Any, Any, None]]
    ) -> None:
        before, old = self._tasks.get(name, (None, None))
        if before == made_from:
            return

        async def take_over() -> None:
            if old:
                await asyncio.wait([old])
            await work()

        if old:
            old.cancel()
        self._tasks[name] = (made_from, self._hub.tasks.spawn(take_over()))

    async def close(self) -> None:
        tasks = [task for _, task in self._tasks.values()]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    def recognise_assist(self, token: str) -> HttpAccess | None:
        config = self._hub.settings.current
        assist = HomeAssistantKeys.of(config).home_assistant.assist
        if assist is None or not same_secret(token, assist.token):
            return None
        return HttpAccess(
            guest("assist", "homeassistant", assist.tools, config), config.agent(assist.agent).id
        )

    def health(self) -> Iterator[Health]:
        if self.api.configured:
            problem = self.api.problem
            yield Health(
                "Home Assistant", not problem, problem or f"{len(self.api.entities)} entities"
            )
        if self._settings().mqtt.url:
            client = self._client
            if client and client.connected:
                yield Health("Home Assistant's broker", True, f"Connected to {client.broker}")
            else:
                problem = (client.problem if client else self._problem) or "Connecting"
                yield Health("Home Assistant's broker", False, f"{problem} (homeAssistant.mqtt)")

    def _hub_state(self) -> Json:
        today, pending = self._hub.usage.today(), self._hub.approvals.pending()
        return {"approvals": len(pending), "tokens": today.tokens, "cost": round(today.cost, 4)}

    async def _join_broker(self, mqtt: HouseMqtt) -> None:
        if not mqtt.url:
            return
        hub, nodes = self._hub, self._hub.need(Nodes)
        ca = None
        if mqtt.ca_file:
            try:
                ca = await asyncio.to_thread(self._read_ca, mqtt.ca_file)
            except (OSError, ValueError) as error:
                self._problem = f"caFile cannot be read: {error}"
                return
        topics = Topics(nodes.hub_id, mqtt.discovery_prefix)
        will = MqttMessage(topics.availability, b"offline", retain=True)
        client = MqttClient(Broker.from_url(mqtt.url, ca=ca), will=will)
        publisher = StatePublisher(client, topics, self._settings, hub.db, nodes, self._hub_state)
        MqttCommands(client, topics, hub.settings, nodes, hub.dispatcher, hub.agent, publisher)
        changes = (ConfigChanged, ApprovalWanted, ApprovalDecided, UsageRecorded)
        undo = [hub.events.subscribe(kind, publisher.refresh) for kind in changes]
        undo.append(hub.events.subscribe(NodeEvent, publisher.on_node))
        self._client = client
        self.broker.use(client)
        try:
            async with client:
                try:
                    await publisher.run()
                finally:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(GOODBYE_SECONDS):
                            await publisher.leave(for_good=not self._settings().mqtt.url)
        finally:
            self._client = None
            self.broker.use(hub.need(MqttClient))
            for unsubscribe in undo:
                unsubscribe()

    def _read_ca(self, path: str) -> str:
        return (self._hub.home.root / Path(path).expanduser()).read_text(encoding="utf-8-sig")
