"""What people read about approval requests."""

from hub.core.dispatch.approvals import Approval
from hub.core.escaping import code_block, code_span, visible
from tools.caller import Principal

_CHINESE_STATES = {"approved": "已批准", "denied": "已拒绝", "cancelled": "已取消"}


def request(approval: Approval, reader: Principal) -> str:
    ask, asker, short = approval.request.ask, approval.request.caller.principal, approval.id
    lines = [
        reader.say(f"**Approval needed** ({short})", f"**需要批准**（{short}）"),
        code_block(visible(ask.action)),
        reader.say("- Where: ", "- 位置：") + code_span(ask.where),
        reader.say("- Why it asks: ", "- 原因：") + code_span(ask.why),
    ]
    if asker.via or asker.id != reader.id:
        who = " > ".join((f"{asker.name} {asker.id}".strip(), *asker.via))
        lines.append(reader.say("- Asked by: ", "- 请求者：") + code_span(who))
    always = [f"`/approve {short} always`"] if ask.remember else []
    answers = ", ".join([f"`/approve {short}`", *always, f"`/deny {short}`"])
    return "\n".join([*lines, "", reader.say("Answer with ", "请回复 ") + answers])


def expired(approval: Approval, reader: Principal) -> str:
    heading = reader.say(
        f"Request {approval.id} expired with no answer, so this did not run:",
        f"请求 {approval.id} 无人答复，已过期，以下操作未执行：",
    )
    return f"{heading}\n{code_block(visible(approval.request.ask.action))}"


def already_decided(approval: Approval, reader: Principal) -> str:
    if approval.state == "expired":
        return reader.say(
            f"Request {approval.id} has expired and did not run. Ask for it again.",
            f"请求 {approval.id} 已过期，未执行。请重新发起。",
        )
    return reader.say(
        f"Request {approval.id} was already decided: {approval.state}.",
        f"请求 {approval.id} 已处理过：{_CHINESE_STATES[approval.state]}。",
    )
