"""Noticing that a model goes round in circles."""

import json
from collections import Counter
from collections.abc import Sequence

from hub.core.store.sessions import Message
from tools.caller import Principal
from tools.translation import Strings

STRINGS = Strings(__file__)
SAME_FAILURE = 3
FAILURES_IN_A_ROW = 6
# Polling a quiet job rightly gives the same answer a few times.
SAME_RESULT = 8


def is_repeating(messages: Sequence[Message]) -> bool:
    """Whether the latest call is the same as the one before it."""
    calls = [(call.name, call.arguments) for message in messages for call in message.calls]
    return len(calls) > 1 and calls[-1] == calls[-2]


def why_stop(messages: Sequence[Message], max_steps: int, person: Principal) -> str | None:
    """What to tell the person if the turn with these messages should go no further."""
    calls = {call.key: call for message in messages for call in message.calls}
    results = [message for message in messages if message.answers in calls]
    repeats: Counter[tuple[str, str, str]] = Counter()
    seen = set()
    for result in results:
        call = calls[result.answers or ""]
        same = (call.name, json.dumps(call.arguments, sort_keys=True), result.text)
        if not result.failed and same not in seen:
            repeats.clear()  # Something new worked, so trying again is reasonable.
        seen.add(same)
        repeats[same] += 1
        if repeats[same] >= (SAME_FAILURE if result.failed else SAME_RESULT):
            return person.say(STRINGS["loop.repeated"], tool=call.name, result=result.text[:300])
    rounds: list[list[Message]] = []
    for message in messages:
        if message.calls:
            rounds.append([])
        elif message.answers and rounds:
            rounds[-1].append(message)
    latest = rounds[-FAILURES_IN_A_ROW:]
    if len(latest) == FAILURES_IN_A_ROW and all(r.failed for results in latest for r in results):
        return person.say(
            STRINGS["loop.failures"], count=FAILURES_IN_A_ROW, error=results[-1].text[:300]
        )
    if len(rounds) >= max_steps:
        return person.say(STRINGS["loop.max_steps"], max_steps=max_steps)
    return None
