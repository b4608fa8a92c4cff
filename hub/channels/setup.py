"""Wires the chat channels into the hub."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hub.agent.events import ToolFinished, TurnEnded, TurnPaused, TurnStarted
from hub.bus.client import MqttClient
from hub.channels.access import Access
from hub.channels.activity import Activity
from hub.channels.callers import Callers
from hub.channels.channel import Channel, Surroundings
from hub.channels.commands import AccessCommands
from hub.channels.delivery import Delivery
from hub.channels.directory import Directory
from hub.channels.fetching import Fetcher
from hub.channels.gate import Gate
from hub.channels.intake import Intake
from hub.channels.lanes import Lanes
from hub.channels.ledger import Ledger
from hub.channels.linking import Linking
from hub.channels.messenger import Messenger
from hub.channels.people import People
from hub.channels.routes import Routes
from hub.channels.supervisor import Supervisor
from hub.config.settings import ConfigChanged
from hub.core import Hub
from hub.dispatch.approvals import ApprovalDecided
from hub.store.outbox import Queued
from tools.fs.rules import PathRules
from tools.messaging.message import message


@asynccontextmanager
async def setup(hub: Hub) -> AsyncIterator[None]:
    settings, outbox, media, events = hub.settings, hub.outbox, hub.media, hub.events
    channels: dict[str, Channel] = {}
    ledger, people = Ledger(hub.db), People(hub.db)

    access = Access(settings, people, ledger)
    callers = Callers(settings, access, ledger)
    directory = hub.provide(Directory(settings, access, people, ledger, outbox))
    linking = Linking(settings, people, ledger, outbox, access, callers, directory)
    hub.policy.chat_blocks.append(access.narrowing)
    hub.policy.owner_checks.append(access.is_still_owner)
    hub.commands.add(*AccessCommands(people).all())

    inward, outward = Lanes(hub.tasks), Lanes(hub.tasks)
    submit, commands, fetcher = hub.agent.submit, hub.commands.all, Fetcher(settings, media)
    intake = Intake(channels, settings, ledger, outbox, fetcher, access, callers, inward, submit)
    gate = Gate(settings, hub.db, ledger, outbox, access, callers, linking, commands, intake.wake)

    delivery = Delivery(channels, outbox, ledger, outward)
    events.subscribe(Queued, lambda event: delivery.enqueue(event.parcel))
    events.subscribe(ApprovalDecided, lambda event: delivery.withdraw_buttons(event.approval.id))
    messenger = Messenger(channels, directory, delivery, ledger, outbox, media)
    hub.tools.add(message.using(messenger, hub.need(PathRules)))
    hub.situation.add(directory.find)

    activity = Activity(channels, settings, ledger, outbox, hub.policy, outward, hub.tasks)
    events.subscribe(TurnStarted, activity.begin)
    events.subscribe(ToolFinished, activity.explain_denial)
    events.subscribe(TurnPaused, activity.end)
    events.subscribe(TurnEnded, activity.end)
    hub.agent.before_tool.append(activity.show_call)

    def resume(channel: str) -> None:
        for parcel in outbox.queued(channel):
            delivery.enqueue(parcel)
        for chat in ledger.chats_waiting(channel):
            intake.wake(channel, chat)

    def apply_config(_: object = None) -> None:
        supervisor.apply()
        linking.find_owner()

    shared = Surroundings(
        settings=settings,
        db=hub.db,
        ledger=ledger,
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
    hub.tasks.every(3600, ledger.prune)
    stop_watching = events.subscribe(ConfigChanged, apply_config)
    apply_config()
    try:
        yield
    finally:
        stop_watching()
        await supervisor.close()
