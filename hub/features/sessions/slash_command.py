"""The /subagents command."""

import time

from hub.core.agent.slash_commands import Command
from hub.core.errors import HubError
from hub.core.escaping import code_span
from hub.features.sessions.reports import Reports
from hub.features.sessions.runs import DelegatedRun, DelegatedRuns
from hub.features.workspace.privacy import is_owner_alone
from tools.caller import Caller

_MOST_SHOWN = 20
_IN_CHINESE = {
    "running": "进行中",
    "done": "已完成",
    "failed": "失败",
    "stopped": "已停止",
    "timed out": "超时",
}


def subagents_command(runs: DelegatedRuns, reports: Reports) -> Command:
    async def run(text: str, caller: Caller) -> str:
        action, _, name = " ".join(text.split()).partition(" ")
        if action.lower() in ("", "list"):
            return _listing(_within_reach(runs, caller), caller)
        if action.lower() in ("stop", "kill") and name:
            return stop_named(runs, reports, caller, name)
        raise HubError(
            caller.principal.say(
                "Use `/subagents`, `/subagents stop ID` or `/subagents stop all`.",
                "请使用 `/subagents`、`/subagents stop 编号` 或 `/subagents stop all`。",
            )
        )

    texts = ("List or stop sub-agents", "列出或停止子助手")
    return Command("subagents", texts, run, usage="[stop ID|all]", urgent=True)


def stop_named(runs: DelegatedRuns, reports: Reports, caller: Caller, name: str) -> str:
    say = caller.principal.say
    named = [e for e in _within_reach(runs, caller) if name in ("all", e.id, e.label, e.session)]
    if not named and name != "all":
        raise HubError(
            say(
                f"There is no sub-agent {code_span(name)} here; /subagents lists them.",
                f"这里没有子助手 {code_span(name)}，请用 /subagents 查看。",
            )
        )
    stopped = ", ".join(
        delegated.id for delegated in named if reports.stop(delegated, caller.session)
    )
    if stopped:
        return say(f"Stopped {stopped}.", f"已停止 {stopped}。")
    return say("Nothing to stop: no such sub-agent is running.", "没有正在运行的子助手可停止。")


def _within_reach(runs: DelegatedRuns, caller: Caller) -> list[DelegatedRun]:
    """An owner answers for all of them, but a sub-agent only for its own."""
    everything = is_owner_alone(caller) and not caller.principal.via
    return runs.subagents(None if everything else caller.session)


def _listing(found: list[DelegatedRun], caller: Caller) -> str:
    say = caller.principal.say
    lines = []
    for delegated in sorted(found, key=lambda delegated: delegated.state != "running")[
        :_MOST_SHOWN
    ]:
        minutes = int(time.time() - delegated.created) // 60
        state = say(
            f"{delegated.state}, started {minutes} min ago",
            f"{_IN_CHINESE[delegated.state]}，{minutes} 分钟前开始",
        )
        lines.append(f"- {delegated.id} {code_span(delegated.label)}: {state}")
    return "\n".join(lines) or say("No sub-agents.", "没有子助手。")
