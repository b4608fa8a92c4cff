"""Every tool call passes here, whoever starts it."""

import asyncio
import logging
import secrets
import sqlite3
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from hub.core.bus.events import Events
from hub.core.config.settings import Settings
from hub.core.dispatch.approval_store import (
    MAX_PENDING_PER_SENDER,
    ApprovalRequest,
    ApprovalStore,
    ApprovalWanted,
)
from hub.core.dispatch.audit import Audit
from hub.core.dispatch.coercion import Templated, as_meant
from hub.core.dispatch.outcome import STOPPED, CallEnded, Outcome, WorkEnded
from hub.core.dispatch.policy_service import Policy
from hub.core.dispatch.retry_hint import call_to_try
from hub.core.dispatch.tool_registry import ToolRegistry
from hub.core.errors import HubError, suggest
from hub.core.policy.names import GROUP_OF
from hub.core.store import full_disk
from hub.core.store.database import Database, StorageError
from hub.core.tasks import Tasks
from tools.caller import Call, Caller
from tools.contract import (
    Ask,
    BoundTool,
    Refused,
    Result,
    SecretOutput,
    State,
    ToolError,
    Unconfirmed,
    Unfinished,
)
from tools.suggestions import nearest

log = logging.getLogger(__name__)
_MOST_PROBLEMS = 10_000
_ERROR_ENDS = 10_000
Subscriber = Callable[[BoundTool, Any, Call], Awaitable[Result | str]]


class Denied(ToolError):
    """The caller has no such tool."""


class Invalid(ToolError):
    """The arguments do not fit the tool."""


@dataclass(frozen=True)
class _Checked:
    tool: BoundTool
    arguments: Mapping[str, Any]
    args: BaseModel
    call: Call
    rule: str
    ask: Ask | None
    secret_output: bool


def new_call_id() -> str:
    return secrets.token_hex(12)


class Dispatcher:
    def __init__(
        self,
        db: Database,
        events: Events,
        tasks: Tasks,
        settings: Settings,
        tools: ToolRegistry,
        policy: Policy,
        approvals: ApprovalStore,
        audit: Audit,
        can_see: Callable[[str], bool],
    ) -> None:
        self.closing = False
        """Set while the hub stops, when a cancelled call's outcome is unknown, not stopped."""
        self._db = db
        self._events = events
        self._tasks = tasks
        self._settings = settings
        self._tools = tools
        self._policy = policy
        self._approvals = approvals
        self._audit = audit
        self._can_see = can_see
        self._subscribers: dict[str, list[Subscriber]] = {}
        self._under_way: dict[str, asyncio.Event] = {}
        self._unrecorded: dict[str, Outcome] = {}

    def subscribe(self, group: str, subscriber: Subscriber) -> Callable[[], None]:
        """Serve the topic `tool/<group>`, which hears only calls that passed every check.

        The newest subscriber gets each call, and may leave it to `tool.run(args, call)`.
        """
        subscribers = self._subscribers.setdefault(group, [])
        subscribers.append(subscriber)
        return lambda: subscribers.remove(subscriber)

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        caller: Caller,
        *,
        call_id: str | None = None,
        approved: Ask | None = None,
    ) -> Outcome:
        """Run a tool. A `call_id` runs at most once; a repeat gets the stored outcome.

        `approved` is what an owner agreed to beforehand. It counts only if it is what the
        tool's guard asks now.
        """
        if call_id and (earlier := await self._earlier(call_id)):
            return earlier
        replayable, call_id = call_id is not None, call_id or new_call_id()
        self.hold(call_id)
        try:
            try:
                checked = await self._check(name, arguments, caller, call_id)
                decision, rule = self._clear(checked, approved)
            except Exception as error:
                outcome = self._failure(name, arguments, error)
                self._audit.begin(call_id, caller, name, arguments, outcome.status, outcome.text)
                return self.end(call_id, name, outcome)
            if checked.ask and decision == "asked":
                return self._suspend(checked, checked.ask, name, arguments)
            self._begin(checked, decision, rule)
            return await self._run(checked, keep=replayable)
        finally:
            self.release(call_id)

    async def review(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> Ask | None:
        """What a call would ask, without running it. Raises ToolError if it could never run."""
        checked = await self._check(name, arguments, caller, new_call_id())
        return checked.ask if self._clear(checked, None)[0] == "asked" else None

    async def settled(self, call_id: str) -> Outcome:
        """The final outcome of a call that was begun, however long its approval takes."""
        outcome = await self._earlier(call_id)
        if outcome is None:
            raise HubError(f"There is no call {call_id}.")
        if outcome.status != "waiting":
            return outcome
        return (await self._events.next(CallEnded, lambda ended: ended.id == call_id)).outcome

    async def run_approved(self, call_id: str, request: ApprovalRequest) -> Outcome:
        """Judge a stored call again, and run it if it is still what the owner was shown."""
        try:
            checked = await self._check(request.tool, request.arguments, request.caller, call_id)
            if checked.ask and not _same(checked.ask, request.ask):
                now = checked.ask.action.partition("\n")[0]
                raise Refused(
                    "Not run: it would no longer do what was approved "
                    f"(now: {now}; {checked.ask.where}). Ask again."
                )
            if checked.ask and checked.ask.scripts != request.ask.scripts:
                raise Refused(
                    "Not run: its script changed while it waited for approval. Ask again."
                )
        except Exception as error:
            outcome = self._failure(request.tool, request.arguments, error)
            return self._end_despite_full_disk(call_id, request.tool, outcome)
        return await self._run(checked, keep=True)

    def resume(self, kind: str, ending: Callable[[str], Awaitable[State]]) -> None:
        """At a start, follow again the work with tickets of this kind. `ending` gets each id."""
        for call_id, tool, ticket in self._audit.with_tickets():
            if ticket.startswith(f"{kind}:"):
                work = partial(ending, ticket.removeprefix(f"{kind}:"))
                self._tasks.spawn(self._follow(call_id, tool, work))

    def hold(self, call_id: str) -> None:
        """Until `release`, whoever asks about this call waits for it."""
        self._under_way[call_id] = asyncio.Event()

    def release(self, call_id: str) -> None:
        self._under_way.pop(call_id).set()

    def has_begun(self, call_id: str) -> bool:
        return self._audit.outcome(call_id) is not None

    def is_waiting(self, call_id: str) -> bool:
        outcome = self._audit.outcome(call_id)
        return outcome is not None and outcome.status == "waiting"

    def end(
        self, call_id: str, tool: str, outcome: Outcome, *, keep: bool = True, secret: bool = False
    ) -> Outcome:
        self._audit.end(call_id, outcome, keep=keep, secret=secret)
        self._events.publish(CallEnded(call_id, tool, outcome))
        return outcome

    def _end_despite_full_disk(
        self, call_id: str, tool: str, outcome: Outcome, *, keep: bool = True, secret: bool = False
    ) -> Outcome:
        """The caller learns what happened at once, and the audit log as soon as there is room."""

        def record() -> None:
            self.end(call_id, tool, outcome, keep=keep, secret=secret)
            self._unrecorded.pop(call_id, None)

        try:
            record()
        except StorageError:
            self._unrecorded[call_id] = outcome
            self._tasks.spawn(full_disk.when_there_is_room(record))
        return outcome

    async def _follow(
        self, call_id: str, tool: str, ending: Callable[[], Awaitable[State]]
    ) -> None:
        state = await ending()
        while call_id in self._unrecorded:
            await full_disk.pause()
        await full_disk.when_there_is_room(lambda: self._audit.conclude(call_id, state))
        self._events.publish(WorkEnded(call_id, tool, state))

    async def _earlier(self, call_id: str) -> Outcome | None:
        while call_id in self._under_way:
            await self._under_way[call_id].wait()
        return self._unrecorded.get(call_id) or self._audit.outcome(call_id)

    async def _check(
        self, name: str, arguments: Mapping[str, Any], caller: Caller, call_id: str
    ) -> _Checked:
        exact = isinstance(arguments, Templated)
        name, arguments = self._tools.resolve(name, arguments)
        await self._tools.ready(name)
        caller = self._policy.as_of_now(caller)
        decisions = self._policy.decisions(caller)
        allowed = frozenset(tool for tool, says in decisions.items() if says.allowed)
        tool = self._tools.get(name)
        if name in decisions and name not in allowed:
            raise Denied(f"The tool {name} is not allowed here: {decisions[name].why}.")
        if tool is None:
            usable = [other for other in allowed if self._tools.get(other)]
            missing = f'There is no tool "{name[:100]}". {suggest(name[:100], usable)}'
            raise Denied(missing + self._usage_of(nearest(name, usable, 1)))
        arguments = as_meant(tool, arguments, exact=exact)
        try:
            args = tool.params.model_validate(arguments)
        except ValidationError as error:
            raise Invalid(self._explain(tool, error)) from None
        call = Call(
            **dict(caller),
            id=call_id,
            workspace=self._settings.workspace(caller.agent),
            allowed=allowed,
            vision=caller.model is not None and self._can_see(caller.model),
        )
        verdict = await tool.guard(args, call) if tool.guard else None
        if isinstance(verdict, Ask):
            return _Checked(
                tool, arguments, args, call, decisions[name].why, verdict, verdict.secret_output
            )
        rule = "; ".join(filter(None, [decisions[name].why, verdict]))
        return _Checked(tool, arguments, args, call, rule, None, isinstance(verdict, SecretOutput))

    def _clear(self, checked: _Checked, approved: Ask | None) -> tuple[str, str]:
        """Whether the call may run now, as the audit's decision and rule."""
        if checked.ask is None:
            return "allowed", checked.rule
        if approved and _same(approved, checked.ask):
            return "approved", "an owner approved this step beforehand"
        if self._approvals.is_remembered(checked.call, checked.ask):
            return "approved", 'an owner answered "always"'
        sender = checked.call.principal.id
        waiting = [a for a in self._approvals.pending() if a.request.caller.principal.id == sender]
        if len(waiting) >= MAX_PENDING_PER_SENDER:
            raise Refused(f"{len(waiting)} requests already wait for an owner. Answer those first.")
        return "asked", checked.ask.why

    def _begin(self, checked: _Checked, decision: str, rule: str) -> None:
        call, secret = checked.call, bool(checked.ask and checked.ask.secret_input)
        self._audit.begin(
            call.id,
            call.caller,
            checked.tool.name,
            checked.arguments,
            decision,
            rule,
            secret=secret,
        )

    def _suspend(
        self, checked: _Checked, ask: Ask, name: str, arguments: Mapping[str, Any]
    ) -> Outcome:
        call = checked.call
        request = ApprovalRequest(tool=name, arguments=dict(arguments), caller=call.caller, ask=ask)
        seconds = self._settings.current.approvals.expire_minutes * 60
        with self._db.transaction():
            approval = self._approvals.create(call.id, request, seconds)
            text = f"Waiting for an owner's approval (request {approval.id}): {ask.why}"
            outcome = Outcome(status="waiting", result=Result(text=text), approval_id=approval.id)
            self._begin(checked, "asked", ask.why)
            self._audit.end(call.id, outcome)
            self._events.publish(ApprovalWanted(approval))
        return outcome

    async def _run(self, checked: _Checked, *, keep: bool) -> Outcome:
        tool, call = checked.tool, checked.call
        subscribers = self._subscribers.get(GROUP_OF.get(tool.name, ""))
        try:
            if subscribers:
                result = await subscribers[-1](tool, checked.args, call)
            else:
                result = await tool.run(checked.args, call)
            result = _storable(result)
            outcome = Outcome(status=result.state, result=result)
            if isinstance(result, Unfinished):
                self._tasks.spawn(self._follow(call.id, tool.name, result.ending))
        except asyncio.CancelledError:
            if not self.closing:
                self._end_despite_full_disk(call.id, tool.name, STOPPED)
            raise
        except Exception as error:
            outcome = self._failure(tool.name, checked.arguments, error)
        return self._end_despite_full_disk(
            call.id, tool.name, outcome, keep=keep, secret=checked.secret_output
        )

    def _failure(self, tool: str, arguments: Mapping[str, Any], error: Exception) -> Outcome:
        text = f"{error}{call_to_try(tool, arguments, error)}"
        if len(text) > 2 * _ERROR_ENDS:  # It quotes a huge argument.
            text = f"{text[:_ERROR_ENDS]}…{text[-_ERROR_ENDS:]}"
        text = _storable(text).text
        match error:
            case Denied():
                return Outcome.of("denied", text)
            case Invalid():
                return Outcome.of("invalid", text)
            case Refused():
                return Outcome.of("refused", text)
            case Unconfirmed() | ToolError(code="OUTCOME_UNKNOWN"):
                return Outcome.of("unknown", text, error.code)
            case ToolError():
                return Outcome.of("failed", text, error.code)
            case HubError() | OSError() | sqlite3.OperationalError():
                return Outcome.of("failed", text, "tool_error")
        log.error("The tool %s failed", tool, exc_info=error)
        problem = self._settings.mask(f"{type(error).__name__}: {text}")
        return Outcome.of("failed", f"{tool} failed ({problem}). See the hub's log.", "internal")

    def _usage_of(self, names: Collection[str]) -> str:
        shown = self._tools.schemas(names)
        return "".join(f" Call {s.name}({', '.join(s.parameters['properties'])})." for s in shown)

    def _explain(self, tool: BoundTool, error: ValidationError) -> str:
        problems = []
        if error.error_count() > _MOST_PROBLEMS:  # Listing them would hold up the hub.
            return f"Wrong arguments for {tool.name}: {error.error_count():,} values do not fit."
        for problem in error.errors(include_url=False, include_input=False)[:5]:
            where = ".".join(map(str, problem["loc"]))[:100]
            what = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                what = "no such argument"
            problems.append(f"{where}: {what}" if where else what)
        shown = [
            name
            for s in self._tools.schemas({tool.name})
            for name in s.parameters.get("properties", ())
        ]
        shown += getattr(tool.params, "also_takes", ())
        takes = f" It takes: {', '.join(shown)}." if shown else ""
        return f"Wrong arguments for {tool.name}: {'; '.join(problems).rstrip('.')}.{takes}"


def _same(one: Ask, other: Ask) -> bool:
    return (one.action, one.where) == (other.action, other.where)


def _storable(result: Result | str) -> Result:
    """File names can hold lone surrogates, which neither JSON nor SQLite accepts."""
    result = Result(text=result) if isinstance(result, str) else result
    if result.text.isascii():
        return result
    return result.model_copy(update={"text": result.text.encode(errors="replace").decode()})
