"""Starts the broker, the HTTPS listener and discovery, and offers the node tools."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress

from hub.bus.embedded import EmbeddedBroker
from hub.config.settings import ConfigChanged
from hub.core import Hub
from hub.errors import HubError
from hub.nodes.beacon import Beacon
from hub.nodes.brokers import Brokers
from hub.nodes.capacity import raise_file_limit
from hub.nodes.certificates import Authority
from hub.nodes.invitation_text import invitation_text
from hub.nodes.links import Links
from hub.nodes.outages import report_outages
from hub.nodes.pairing import Pairing
from hub.nodes.post import Post
from hub.nodes.registry import Registry
from hub.nodes.relay import Relay
from hub.nodes.routes import NodeRoutes
from hub.nodes.service import Nodes
from hub.nodes.situation import NodeSituation
from hub.nodes.slash import COMMANDS
from hub.status import Health
from node_client.mqtt import MqttClient
from tools.caller import Call
from tools.events import NodeEvent
from tools.fs.rules import PathRules
from tools.needs import JudgedPath
from tools.nodes import openclaw
from tools.nodes.devices import node_list, node_location, node_notify
from tools.nodes.files import node_file
from tools.nodes.pictures import node_camera, node_screen

OUTAGE_CHECK_SECONDS = 2


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    db, settings, events = hub.db, hub.settings, hub.events
    raise_file_limit()
    registry = hub.provide(Registry(db))
    authority = hub.provide(Authority(hub.home.keys, registry.hub_id))
    links = hub.provide(Links(settings, authority, registry.hub_id))
    brokers = Brokers(settings, registry, authority, links)
    client = hub.provide(brokers.client, MqttClient)
    post = Post(registry, client)
    nodes = hub.provide(Nodes(db, registry, post, events, settings, hub.tasks))
    hub.provide(Relay(registry, post, events))
    pairing, beacon = Pairing(db, registry, events, brokers.greet), Beacon(links, registry.hub_id)

    events.subscribe(ConfigChanged, lambda _: brokers.recheck_logins())
    events.subscribe(NodeEvent, brokers.follow)
    routes = NodeRoutes(nodes, pairing, links, beacon, authority)
    routes.install(hub.http)
    _offer_tools(hub, nodes)
    hub.status.add(lambda: _health(client, registry))
    if hub.first_start:
        hub.status.greetings.append(lambda: invitation_text(routes.describe(pairing.invite())))

    async with client, hub.http.listen(settings.current.gateway.host, links.port, links.context):
        hub.tasks.spawn(beacon.run())
        hub.tasks.every(
            OUTAGE_CHECK_SECONDS, lambda: report_outages(db, registry, hub.outbox, settings)
        )
        try:
            yield
        finally:
            with suppress(HubError), db.transaction():
                for peer in registry:
                    if peer.online:
                        registry.save(peer)


def _offer_tools(hub: Hub, nodes: Nodes) -> None:
    class Rules:
        """The file rules are set up after nodes, so they are looked up when used."""

        def judge(self, path: str, call: Call, *, write: bool) -> JudgedPath:
            return hub.need(PathRules).judge(path, call, write=write)

    hub.tools.add(
        node_list.using(nodes),
        node_camera.using(nodes, hub.media),
        node_screen.using(nodes, hub.media),
        node_notify.using(nodes),
        node_location.using(nodes),
        node_file.using(nodes, hub.media, Rules()),
    )
    hub.tools.translators["nodes"] = openclaw.translate
    hub.commands.add(*COMMANDS)
    situation = NodeSituation(nodes)
    hub.prompt.add(situation.section)
    hub.situation.add(situation.find)


def _health(client: MqttClient, registry: Registry) -> Iterator[Health]:
    problem = client.problem and f"{client.problem}. Check mqtt.url."
    embedded = isinstance(client, EmbeddedBroker)
    where = f"embedded, on port {client.broker.port}" if embedded else str(client.broker)
    yield Health("Broker", not problem, problem or where)
    peers = list(registry)
    missing = [peer.name for peer in peers if peer.always_on and not peer.online]
    summary = f"{sum(peer.online for peer in peers)} of {len(peers)} online"
    summary += f"; check {', '.join(missing[:5])}" if missing else ""
    yield Health("Nodes", not missing, summary if peers else "none; pair one with `nodehub pair`")
