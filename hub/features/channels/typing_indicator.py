"""What a chat sees while the agent works: a typing sign, and each call before it runs."""

import asyncio
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from hub.core.agent.events import ToolFinished, ToolStarted, TurnEvent
from hub.core.config.settings import Settings
from hub.core.dispatch.policy_service import Policy
from hub.core.escaping import code_block, code_span, describe_call
from hub.core.store.outbox import Outbox
from hub.core.tasks import Tasks
from hub.features.channels.bridge import Bridge, ChannelError, OutgoingText, TryLater
from hub.features.channels.channel import Channel
from hub.features.channels.chat_queues import ChatQueues
from hub.features.channels.config import ChannelKeys
from hub.features.channels.delivery import located, send
from hub.features.channels.names_and_ids import platform_of
from hub.features.channels.store import ChatStore
from tools.caller import Address
from tools.translation import Strings

STRINGS = Strings(__file__)
TYPING_SECONDS = 4
SHOW_SECONDS = 5
"""How long a call waits for a slow chat to show it."""
MAX_PROGRESS = 800
"""Characters in one progress message; more calls start another."""
# Other arguments are long or private, such as a file's contents or a password to type.
_WORTH_SHOWING = ("command", "action", "node", "path", "query", "url", "target")


@dataclass
class _Progress:
    lines: list[str] = field(default_factory=list)
    shown: int = 0
    message: str | None = None


@dataclass
class _Turn:
    over: asyncio.Event = field(default_factory=asyncio.Event)
    progress: _Progress = field(default_factory=_Progress)


class TypingIndicator:
    def __init__(
        self,
        channels: Mapping[str, Channel],
        settings: Settings,
        chat_store: ChatStore,
        outbox: Outbox,
        policy: Policy,
        lanes: ChatQueues,
        tasks: Tasks,
    ) -> None:
        self._channels = channels
        self._settings = settings
        self._chat_store = chat_store
        self._outbox = outbox
        self._policy = policy
        self._lanes = lanes
        self._tasks = tasks
        self._turns: dict[int, _Turn] = {}

    def begin(self, event: TurnEvent) -> None:
        to, principal = event.caller.address, event.caller.principal
        is_present = principal.surface == platform_of(to.channel) and not principal.via
        if is_present and to.channel in self._channels and event.turn not in self._turns:
            turn = self._turns[event.turn] = _Turn()
            self._tasks.spawn(self._keep_typing(to, turn.over))

    def end(self, event: TurnEvent) -> None:
        if turn := self._turns.pop(event.turn, None):
            turn.over.set()

    async def _keep_typing(self, to: Address, over: asyncio.Event) -> None:
        known, channel = self._chat_store.chat(to), self._channels[to.channel]
        about = to.reply_to or (known.last_request if known else "")

        async def show(active: bool) -> None:
            with suppress(ChannelError):
                await channel.use(lambda bridge: bridge.typing(to, about, active), 10)

        if over.is_set():
            return  # A command that answered at once.
        while not over.is_set():
            await show(True)
            with suppress(TimeoutError):
                await asyncio.wait_for(over.wait(), TYPING_SECONDS)
        await show(False)

    async def show_call(self, event: ToolStarted) -> None:
        to, turn, call = event.caller.address, self._turns.get(event.turn), event.call
        account = ChannelKeys.of(self._settings.current).channels.active.get(to.channel)
        if not (turn and account and account.progress) or call.name == "message":
            return
        decision = self._policy.decisions(event.caller).get(call.name)
        if decision and not decision.allowed:
            return
        shown = {key: call.arguments[key] for key in _WORTH_SHOWING if key in call.arguments}
        line = self._settings.mask(describe_call(call.name, shown, MAX_PROGRESS))
        if sum(map(len, [*turn.progress.lines, line])) > MAX_PROGRESS:
            turn.progress = _Progress()
        turn.progress.lines.append(line)
        done = asyncio.Event()
        # In the chat's own lane, so that it cannot overtake an earlier answer.
        self._lanes.add((to.channel, to.chat), partial(self._update, to, turn.progress, done))
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), SHOW_SECONDS)

    async def _update(self, to: Address, progress: _Progress, done: asyncio.Event) -> None:
        async def post(bridge: Bridge) -> None:
            lines = list(progress.lines)
            part = bridge.dialect.split(code_block("\n".join(lines)))[0]
            place = await located(to, bridge, self._chat_store)
            draft = OutgoingText(
                place.model_copy(update={"reply_to": None}), part, secrets.token_hex(12)
            )
            if progress.message:
                await bridge.edit(progress.message, draft)
            else:
                progress.message = await send(draft, bridge)
            progress.shown = len(lines)

        wait = 0.0
        try:
            if progress.shown < len(progress.lines):
                await self._channels[to.channel].use(post, 30)
        except ChannelError as error:
            wait = (error.after or 0) if isinstance(error, TryLater) else 0
        finally:
            done.set()
        await asyncio.sleep(wait)

    def explain_denial(self, event: ToolFinished) -> None:
        """The model may or may not pass the reason on, so the hub says it."""
        person, tool = event.caller.principal, code_span(event.call.name[:40])
        if event.turn in self._turns and event.outcome.status == "denied" and not person.owner:
            notice = person.say(STRINGS["tool_refused"], tool=tool)
            self._outbox.tell(event.caller.address, notice, key=f"not-owner:{event.turn}")
