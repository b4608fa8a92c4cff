"""What people read about approval requests."""

from hub.core.dispatch.approval_store import Approval, State
from hub.core.escaping import code_block, code_span, visible
from tools.caller import Principal
from tools.translation import Strings

STRINGS = Strings(__file__)
NOT_RUN: dict[State, str] = {
    "denied": "Not run: the owner said no. Do not try to reach the same end another way.",
    "expired": "Not run: the approval request expired with no answer.",
    "cancelled": "Not run: it was stopped while it waited for approval.",
}
"""A call's result when its request was not approved. It is written for the model."""


def why_not_run(result: str) -> State | None:
    return next((state for state, text in NOT_RUN.items() if text == result), None)


def request(approval: Approval, reader: Principal) -> str:
    ask, asker, short = approval.request.ask, approval.request.caller.principal, approval.id
    lines = [
        reader.say(STRINGS["request.heading"], id=short),
        code_block(visible(ask.action)),
        reader.say(STRINGS["request.where"]) + code_span(ask.where),
        reader.say(STRINGS["request.why"]) + code_span(ask.why),
    ]
    if origin := asker.origin:
        named = reader.say(
            STRINGS[f"request.origin.{origin.kind}"],
            name=code_span(origin.name),
            agent=code_span(approval.request.caller.agent),
            maker=code_span(f"{asker.name} {asker.id}".strip()),
        )
        lines.append(reader.say(STRINGS["request.asked_by"]) + named)
    elif asker.via or asker.id != reader.id:
        who = " > ".join((f"{asker.name} {asker.id}".strip(), *asker.via))
        lines.append(reader.say(STRINGS["request.asked_by"]) + code_span(who))
    always = [f"`/approve {short} always`"] if ask.remember else []
    answers = ", ".join([f"`/approve {short}`", *always, f"`/deny {short}`"])
    return "\n".join([*lines, "", reader.say(STRINGS["request.answer_with"]) + answers])


def expired(approval: Approval, reader: Principal) -> str:
    heading = reader.say(STRINGS["expired_unanswered"], id=approval.id)
    return f"{heading}\n{code_block(visible(approval.request.ask.action))}"


def already_decided(approval: Approval, reader: Principal) -> str:
    if approval.state == "expired":
        return reader.say(STRINGS["already_expired"], id=approval.id)
    state = reader.say(STRINGS[f"state.{approval.state}"])
    return reader.say(STRINGS["already_decided"], id=approval.id, state=state)
