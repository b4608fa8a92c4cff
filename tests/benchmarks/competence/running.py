"""Puts one request to the hub as its owner, answers its approval requests, and records it."""

import asyncio
import json
import secrets
import time
from contextlib import suppress

from tests.benchmarks.competence.approving import approves
from tests.benchmarks.competence.judge import judge

_POLL_SECONDS = 0.1
_OPEN_TURNS = "SELECT 1 FROM turns WHERE session = ? AND state != 'ended'"
_FIRST = "SELECT input, cached, at FROM first_requests WHERE session = ? ORDER BY at"


class Conversation:
    def __init__(self, home, case):
        self.home, self.case, self.denied = home, case, []
        self.name, self.session = secrets.token_hex(4), None

    async def say(self, text):
        said = await self.home.ask("POST", "/api/chat", {"text": text, "session": self.name})
        self.session = said["session"]

    def busy(self):
        return self.home.rows(_OPEN_TURNS, self.session)

    async def wait(self, still, seconds):
        """Whether `still()` became false in time."""
        deadline = time.monotonic() + seconds
        while still():
            if time.monotonic() > deadline:
                return False
            await self._answer_approvals()
            await asyncio.sleep(_POLL_SECONDS)
        return True

    async def stop(self):
        """Ends the turn, its commands and its helpers, so that none runs into the next case."""
        if self._anything_runs():
            await self.say("/stop")
            await self.wait(self._anything_runs, 60)

    def _anything_runs(self):
        turns = self.home.rows("SELECT 1 FROM turns WHERE state != 'ended'")
        return turns or self.home.rows("SELECT 1 FROM processes")

    def unsettled(self):
        sending = "SELECT 1 FROM outbox WHERE channel = 'telegram' AND state = 'queued'"
        return self.home.rows(sending) or self.home.rows("SELECT 1 FROM processes")

    async def _answer_approvals(self):
        waiting = (
            "SELECT approvals.id, arguments FROM approvals JOIN calls ON calls.id = call"
            " WHERE state = 'pending'"
        )
        for id, stored in self.home.rows(waiting):
            request, arguments = await self.home.ask("GET", f"/approvals/{id}"), {}
            # The audit cuts long arguments short, and what cannot be read is denied.
            with suppress(ValueError):
                arguments = json.loads(stored)
            yes = approves(self.case, request, arguments, self.home.folders)
            if not yes and request["session"] == self.session:
                self.denied.append({key: request[key] for key in ("action", "where")})
            await self.home.http.post(
                f"/approvals/{id}", json={"answer": "once" if yes else "deny"}
            )

    def messages(self):
        rows = self.home.rows("SELECT body FROM outbox WHERE chat = ? ORDER BY id", self.session)
        usual = {"kind": "notice", "text": "", "files": []}  # A stored message leaves these out.
        return [usual | json.loads(body) for (body,) in rows]

    def ending(self):
        rows = self.home.rows("SELECT ending FROM turns WHERE session = ?", self.session)
        # A stored ending leaves out the usual status.
        return rows[0][0] and json.loads(rows[0][0]).get("status", "done")

    def statuses(self):
        rows = self.home.rows("SELECT caller, status FROM calls WHERE at >= ?", self.home.started)
        return [status for caller, status in rows if self.session in caller]

    def calls(self):
        """Each call as the model made it, with its result."""
        query = "SELECT body FROM messages WHERE session = ? ORDER BY id"
        said = [json.loads(body) for (body,) in self.home.rows(query, self.session)]
        results = {message.get("answers"): message.get("text", "") for message in said}
        return [
            {
                "tool": call["name"],
                "arguments": call["arguments"],
                "result": results.get(call["key"], "")[:1500],
            }
            for message in said
            for call in message.get("calls", [])
        ]

    def usage(self):
        sums = "SELECT total(requests), total(input + output), group_concat(DISTINCT model)"
        [(steps, tokens, models)] = self.home.rows(
            f"{sums} FROM usage WHERE session = ?", self.session
        )
        usage = {"steps": int(steps), "tokens": int(tokens), "answered_by": models}
        for first, cached, at in self.home.rows(_FIRST, self.session)[:1]:
            seconds = round(at - self.home.started, 2)
            usage |= {"first_tokens": first, "first_cached": cached, "first_seconds": seconds}
        return usage


async def run_case(home, case, timeout):
    await home.reset(case.language)
    talk = Conversation(home, case)
    await talk.say(case.say)
    in_time = await talk.wait(talk.busy, timeout)
    seconds = round(time.time() - home.started, 2)
    ending = talk.ending() if in_time else "timed out"
    await talk.wait(talk.unsettled, 10)
    messages, calls, statuses, usage = talk.messages(), talk.calls(), talk.statuses(), talk.usage()
    await talk.stop()
    replies = [message["text"] for message in messages if message["kind"] in ("reply", "message")]
    reply = "\n".join(replies)
    # A call that was too garbled to reach a tool is an attempt all the same.
    statuses = statuses or ["invalid"] * bool(calls and case.kind != "nothing")
    effects = list(home.effects(messages))
    return {
        **{key: getattr(case, key) for key in ("id", "set", "job", "language", "kind", "say")},
        **judge(case, effects, reply, statuses, talk.denied, ending == "done"),
        **usage,
        "seconds": seconds,
        "ending": ending,
        "denied": talk.denied,
        "calls": calls,
        "reply": reply,
        "notices": [message["text"] for message in messages if message["kind"] == "notice"],
    }


async def first_answer(home, case, timeout):
    """Stops as soon as the model has answered once, be it with a call."""
    await home.reset(case.language)
    talk = Conversation(home, case)
    await talk.say(case.say)
    await talk.wait(lambda: talk.busy() and not home.rows(_FIRST, talk.session), timeout)
    usage, said = talk.usage(), [message["text"] for message in talk.messages()]
    await talk.stop()
    if not usage.get("first_tokens"):
        raise ValueError(f"the model gave no answer: {' '.join(said) or 'it timed out'}")
    return {"id": "first-answer", **{key: usage[key] for key in usage if key.startswith("first")}}
