"""The slash commands of every conversation."""

from dataclasses import dataclass

from hub.core.agent.context import Context
from hub.core.agent.model_fallback import ModelFallback
from hub.core.agent.slash_commands import Command, Reply, SlashCommands
from hub.core.agent.turn_queue import TurnQueue
from hub.core.agent.turns import TurnResult
from hub.core.dispatch.approval_service import ApprovalService
from hub.core.dispatch.approvals import ANSWERS, Approvals
from hub.core.errors import HubError
from hub.core.escaping import code_span
from hub.core.policy.service import Policy
from hub.core.providers import tokens
from hub.core.providers.budget import Totals, Usage
from hub.core.providers.catalog import Catalog, Model, NoModel
from hub.core.status import Status
from hub.core.store.sessions import Sessions
from tools.caller import Caller


@dataclass(frozen=True)
class BuiltinCommands:
    commands: SlashCommands
    queue: TurnQueue
    sessions: Sessions
    policy: Policy
    approvals: Approvals
    approval_service: ApprovalService
    catalog: Catalog
    fallback: ModelFallback
    context: Context
    usage: Usage
    status: Status

    def install(self) -> None:
        self.commands.add(
            Command("help", ("List the commands", "列出命令"), self._help, urgent=True),
            Command("new", ("Start a fresh conversation", "开始新对话"), self._new),
            Command("reset", ("The same as /new", "同 /new"), self._new),
            Command("stop", ("Stop what is running", "停止当前任务"), self._stop, urgent=True),
            Command("status", ("Show how things stand", "查看状态"), self._status, urgent=True),
            Command("tools", ("List your tools", "列出可用工具"), self._tools, urgent=True),
            Command("usage", ("Show tokens and cost", "查看用量和费用"), self._usage, urgent=True),
            Command("compact", ("Summarise the conversation", "压缩对话"), self._compact),
            Command(
                "model",
                ("Show or switch the model", "查看或切换模型"),
                self._model,
                usage="[PROVIDER/MODEL|default]",
                owner_only=True,
            ),
            Command(
                "approve",
                ("Let a waiting call run", "批准等待中的操作"),
                self._approve,
                usage="ID [always]",
                owner_only=True,
                urgent=True,
            ),
            Command(
                "deny",
                ("Refuse a waiting call", "拒绝等待中的操作"),
                lambda text, caller: self._approve(text and f"{text.split()[0]} deny", caller),
                usage="ID",
                owner_only=True,
                urgent=True,
            ),
        )

    async def _help(self, _: str, caller: Caller) -> str:
        person = caller.principal
        return "\n".join(
            f"- `{f'/{command.name} {command.usage}'.strip()}`: {person.say(*command.help)}"
            for command in self.commands.all.values()
            if person.owner or not command.owner_only
        )

    async def _new(self, _: str, caller: Caller) -> str:
        self.queue.stop(caller.session, only_waiting=True)
        self.sessions.start_afresh(caller.session)
        return caller.principal.say("Started a new conversation.", "已开始新对话。")

    async def _stop(self, _: str, caller: Caller) -> str:
        if self.queue.stop(caller.session):
            return caller.principal.say("Stopped.", "已停止。")
        return caller.principal.say(
            "No turn was running. Any background commands and sub-agents have been stopped.",
            "当前没有进行中的回答。后台命令和子助手（如有）已停止。",
        )

    async def _status(self, _: str, caller: Caller) -> str:
        say = caller.principal.say
        lines = [
            say("Agent: ", "助手：") + caller.agent,
            say("Session: ", "会话：") + code_span(caller.session),
        ]
        try:
            model = await self._current_model(caller)
            fixed = tokens.in_request(await self.context.fixed_part(caller, model))
            used = f"{fixed + self.context.size(caller.session):,} / {model.window:,}"
            lines += [
                say("Model: ", "模型：") + model.ref,
                say("Context tokens: about ", "上下文：约 ") + used,
            ]
        except NoModel:
            lines.append(say("Model: none yet", "模型：尚未设置"))
        busy = self.queue.is_busy(caller.session)
        lines.append(say("Working", "正在处理") if busy else say("Idle", "空闲"))
        if caller.principal.owner and not caller.address.group:
            lines += [f"{part.name}: {part.summary}" for part in self.status.report()]
        return "\n".join(f"- {line}" for line in lines)

    async def _tools(self, _: str, caller: Caller) -> str:
        say = caller.principal.say
        if (session := self.sessions.get(caller.session)) and session.model:
            caller = caller.model_copy(update={"model": session.model})
        by_reason: dict[str, list[str]] = {}
        for tool, decision in self.policy.decisions(caller).items():
            by_reason.setdefault("" if decision.allowed else decision.why, []).append(f"`{tool}`")
        lines = [
            say("You can use: ", "可用工具：") + ", ".join(by_reason.pop("", [say("none", "无")]))
        ]
        lines += [
            say("Not available: ", "不可用：") + f"{', '.join(tools)} ({code_span(why)})"
            for why, tools in by_reason.items()
        ]
        return "\n\n".join(lines)

    async def _usage(self, _: str, caller: Caller) -> str:
        say = caller.principal.say

        def line(label: str, spent: Totals) -> str:
            return say(
                f"- {label}: {spent.input:,} tokens in ({spent.cached:,} cached), "
                f"{spent.output:,} out, ${spent.cost:.4f}",
                f"- {label}：输入 {spent.input:,} token（缓存 {spent.cached:,}），"
                f"输出 {spent.output:,}，${spent.cost:.4f}",
            )

        lines = [
            line(say("This session", "本会话"), self.usage.of_session(caller.session)),
            line(say("You, today", "你今天"), self.usage.today(sender=caller.principal.id)),
        ]
        if caller.principal.owner:
            lines.append(line(say("Everyone, today", "所有人今天"), self.usage.today()))
        return "\n".join(lines)

    async def _compact(self, _: str, caller: Caller) -> str:
        say = caller.principal.say
        before = await self.context.compact(caller, await self._current_model(caller))
        if not before:
            return say("There is nothing to compact.", "没有可压缩的内容。")
        after = self.context.size(caller.session)
        return say(
            f"Compacted about {before:,} tokens to {after:,}. The full transcript is kept.",
            f"已将约 {before:,} token 压缩为 {after:,}。完整记录仍然保留。",
        )

    async def _model(self, wanted: str, caller: Caller) -> str:
        if wanted:
            ref = None if wanted.lower() == "default" else self.catalog.describe(wanted).ref
            self.sessions.touch(caller)
            self.sessions.set_model(caller.session, ref)
        ref = (await self.fallback.models(caller))[0]
        return caller.principal.say(f"This conversation uses {ref}.", f"本对话使用 {ref}。")

    async def _approve(self, text: str, caller: Caller) -> Reply:
        say = caller.principal.say
        if not text:
            waiting = [
                f"- `{approval.id}`: {code_span(approval.request.ask.action[:200])}"
                for approval in self.approvals.pending()
                if not caller.address.group or approval.request.caller.session == caller.session
            ]
            if not waiting:
                return say("Nothing waits for approval.", "没有等待批准的操作。")
            return "\n".join([say("Name one of these:", "请指定其中一个："), *waiting])
        short, word, *_ = [*text.lower().split(), "once"]
        if word not in ANSWERS:
            raise HubError(say("Answer once, always or deny.", "请回答 once、always 或 deny。"))
        paused = self.queue.turns.awaiting(self.approvals.get(short).call)
        approval = self.approval_service.answer(short, ANSWERS[word], caller.principal)
        if approval.state == "denied":
            reply = say(f"Denied {approval.id}.", f"已拒绝 {approval.id}。")
        elif ANSWERS[word] == "always" and not approval.request.ask.remember:
            reply = say(
                f"Approved {approval.id}, for this once: such a call cannot be remembered.",
                f"已批准 {approval.id}，仅此一次：这类操作无法记住。",
            )
        else:
            reply = say(f"Approved {approval.id}.", f"已批准 {approval.id}。")
        here = paused and paused.caller.session == caller.session
        return TurnResult(text=reply, resumes=paused.id if paused and here else None)

    async def _current_model(self, caller: Caller) -> Model:
        return await self.catalog.look_up((await self.fallback.models(caller))[0])
