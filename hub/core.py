"""The services that every feature builds on. Only a feature's `setup` sees them all."""

import time
from pathlib import Path
from typing import Any, TypeVar, cast

from hub.agent.chat_commands import ChatCommands
from hub.agent.commands import Commands
from hub.agent.context import Context
from hub.agent.loop import Loop
from hub.agent.model_fallback import Thinker
from hub.agent.prompt import Prompt
from hub.agent.queue import TurnQueue
from hub.agent.situation import Situation
from hub.agent.tool_selection import ToolSelector
from hub.agent.turns import Turns
from hub.api.server import Http
from hub.bus.events import Events
from hub.config.settings import Settings
from hub.dispatch.approvals import Approvals
from hub.dispatch.audit import Audit
from hub.dispatch.desk import ApprovalDesk
from hub.dispatch.dispatcher import Dispatcher
from hub.dispatch.toolbox import Toolbox
from hub.home import Home
from hub.policy.live import Policy
from hub.providers.catalog import Catalog
from hub.providers.client import Client
from hub.providers.usage import Usage
from hub.status import Status
from hub.store.database import Database
from hub.store.media import MediaStore
from hub.store.outbox import Outbox
from hub.store.sessions import Sessions
from hub.tasks import Tasks

T = TypeVar("T")


class Hub:
    def __init__(self, home: Home, config_file: Path, *, first_start: bool = False) -> None:
        self.home = home
        self.first_start = first_start
        self.started = time.time()
        self.status = Status()
        self.tasks = tasks = Tasks()
        self.events = events = Events(tasks)
        self.settings = settings = Settings(home, config_file, events)

        self.db = db = Database(home.database)
        self.media = MediaStore(home.media, settings)
        self.outbox = outbox = Outbox(db, events, settings)
        self.sessions = sessions = Sessions(db)
        self.http = Http(home, settings)

        self.models = models = Catalog(settings)
        self.tools = tools = Toolbox()
        self.policy = policy = Policy(settings, tools.names, models.primary)
        self.approvals = approvals = Approvals(db)
        self.audit = audit = Audit(db, settings)
        self.dispatcher = dispatcher = Dispatcher(
            db, events, settings, tools, policy, approvals, audit, models.can_see
        )
        self.desk = desk = ApprovalDesk(db, events, tasks, outbox, dispatcher, approvals, audit)

        self.usage = usage = Usage(db, events, settings, outbox)
        self.client = client = Client(usage, settings.mask)
        self.prompt = Prompt(settings)
        self.commands = commands = Commands()
        turns = Turns(db)
        self.situation = situation = Situation(settings, policy)
        selector = ToolSelector(settings, policy, tools, situation)
        self.context = Context(sessions, turns, self.prompt, policy, selector, client, home.media)
        thinker = Thinker(settings, events, sessions, tools, models, client, self.context)
        loop = Loop(
            db,
            settings,
            events,
            sessions,
            policy,
            dispatcher,
            models,
            thinker,
            commands,
            situation,
            selector,
        )
        self.agent = TurnQueue(
            db, events, tasks, settings, outbox, sessions, turns, dispatcher, desk, commands, loop
        )
        ChatCommands(
            commands=commands,
            queue=self.agent,
            sessions=sessions,
            policy=policy,
            approvals=approvals,
            desk=desk,
            catalog=models,
            thinker=thinker,
            context=self.context,
            usage=usage,
            status=self.status,
        ).install()
        self._provided: dict[type, Any] = {}

    def provide(self, service: T, kind: type | None = None) -> T:
        """Share a feature's service with the features that are set up after it."""
        self._provided[kind or type(service)] = service
        return service

    def need(self, kind: type[T]) -> T:
        return cast(T, self._provided[kind])
