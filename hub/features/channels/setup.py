"""Wires the chat channels into the hub."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hub.core.agent.events import ToolFinished, TurnEnded, TurnPaused, TurnStarted
from hub.core.config.settings import ConfigChanged
from hub.core.dispatch.approval_store import ApprovalDecided
from hub.core.hub import Hub
from hub.core.policy.revocation import AccessEnded
from hub.core.store.outbox import Queued
from hub.features.channels.access_rules import Access
from hub.features.channels.agent_handoff import AgentHandoff
from hub.features.channels.attachments import Downloader
from hub.features.channels.channel import Channel, ChannelServices
from hub.features.channels.chat_queues import ChatQueues
from hub.features.channels.contacts import Contacts
from hub.features.channels.delivery import Delivery
from hub.features.channels.incoming_filter import IncomingFilter
from hub.features.channels.linked_accounts import LinkedAccounts
from hub.features.channels.linking import Linking
from hub.features.channels.messenger import Messenger
from hub.features.channels.routes import Routes
from hub.features.channels.senders import Senders
from hub.features.channels.slash_commands import AccessCommands
from hub.features.channels.store import ChatStore
from hub.features.channels.supervisor import Supervisor
from hub.features.channels.typing_indicator import TypingIndicator
from node_client.mqtt import MqttClient
from tools.fs.path_rules import PathRules
from tools.messaging.message import message


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    settings, outbox, media, events = hub.settings, hub.outbox, hub.media, hub.events
    channels: dict[str, Channel] = {}
    chat_store, people = ChatStore(hub.db), LinkedAccounts(hub.db)

    access = Access(settings, people, chat_store)
    callers = Senders(settings, access, chat_store)
    contacts = hub.provide(Contacts(settings, access, people, chat_store, outbox))
    linking = Linking(settings, events, people, chat_store, outbox, access, callers, contacts)
    events.subscribe(AccessEnded, lambda ended: people.revoke_codes(ended.holder))
    hub.policy.chat_blocks.append(access.narrowing)
    hub.policy.owner_checks.append(access.is_still_owner)
    hub.commands.add(*AccessCommands(people).all())

    inward, outward = ChatQueues(hub.tasks), ChatQueues(hub.tasks)
    submit, commands, downloader = hub.agent.submit, hub.commands.all, Downloader(settings, media)
    handoff = AgentHandoff(
        channels, settings, chat_store, outbox, downloader, access, callers, inward, submit
    )
    gate = IncomingFilter(
        settings, hub.db, chat_store, outbox, access, callers, linking, commands, handoff.wake
    )

    delivery = Delivery(channels, outbox, chat_store, outward)
    events.subscribe(Queued, lambda event: delivery.enqueue(event.parcel))
    events.subscribe(ApprovalDecided, lambda event: delivery.withdraw_buttons(event.approval.id))
    messenger = Messenger(channels, contacts, delivery, chat_store, outbox, media)
    hub.tools.add(message.using(messenger, hub.need(PathRules)))
    hub.dispatcher.resume("message", messenger.delivery_of)
    hub.situation.add(contacts.find)

    indicator = TypingIndicator(
        channels, settings, chat_store, outbox, hub.policy, outward, hub.tasks
    )
    events.subscribe(TurnStarted, indicator.begin)
    events.subscribe(ToolFinished, indicator.explain_denial)
    events.subscribe(TurnPaused, indicator.end)
    events.subscribe(TurnEnded, indicator.end)
    hub.agent.before_tool.append(indicator.show_call)

    def resume(channel: str) -> None:
        for parcel in outbox.queued(channel):
            delivery.enqueue(parcel)
        for chat in chat_store.chats_waiting(channel):
            handoff.wake(channel, chat)

    def apply_config(_: object = None) -> None:
        supervisor.apply()
        linking.find_owner()

    shared = ChannelServices(
        settings=settings,
        db=hub.db,
        chat_store=chat_store,
        tasks=hub.tasks,
        state=hub.home.keys / "channels",
        broker=lambda: hub.need(MqttClient),
        receive=gate.receive,
        welcomes=gate.welcomes,
    )
    supervisor = Supervisor(channels, shared, hub.tasks, resume)
    Routes(supervisor, gate, linking, people, outbox).install(hub.http)
    hub.status.add(supervisor.health)
    hub.status.greetings.append(linking.advice)
    hub.tasks.every(3600, lambda: chat_store.prune(hub.retention.now()))
    stop_watching = events.subscribe(ConfigChanged, apply_config)
    apply_config()
    try:
        yield
    finally:
        stop_watching()
        await supervisor.close()
