"""What people, scripts and sensors ask of the hub, and what each was told."""

import asyncio
import itertools
import random
import re
from collections import Counter, defaultdict

from tests.soak.household import COMPUTERS, GADGETS, HOOKS, MODEL_TIMEOUT, PEOPLE
from tests.support.automation import step
from tests.support.model import Broken, Fail, call

ERRANDS = {
    "talk": 20,
    "exec": 20,
    "notify": 25,
    "remote": 10,
    "approval": 10,
    "reminder": 8,
    "browse": 3,
    "doomed": 3,
}
TOKEN = re.compile(r"\b(([a-z]+)_\d+)\b")
PATIENCE = 150
# What may be said in place of a result, as the fault that was struck explains it.
UNKNOWN = r"(?i)outcome (is )?unknown"
EXCUSES = {"notify": rf"{UNKNOWN}|gadget \d", "remote": rf"{UNKNOWN}|pc \d", "browse": "."}


class Life:
    """`told` maps a token to "done" (it must have run once), "unsure" or "nothing"."""

    def __init__(self, house, seed):
        self.house, self.seed, self.going = house, seed, True
        self.told, self.lost, self.doubts = {}, [], Counter()
        self.model_faults = Counter()
        self._numbers, self._troubled = defaultdict(itertools.count), set()
        house.model.default = self._think

    def actors(self):
        return [*map(self._person, PEOPLE), *map(self._script, HOOKS), self._sensor()]

    def has_done_each_kind(self):
        done = {token.partition("_")[0] for token, told in self.told.items() if told == "done"}
        return done >= {"exec", "notify", "remote", "approval", "reminder", "hook"}

    def _token(self, kind, actor):
        """Counted for each actor, so that a seed gives the same tokens at any pace."""
        return f"{kind}_{actor}{next(self._numbers[kind, actor]):05}"

    async def _think(self, request):
        """A model that does as it is asked, and errs, breaks off or stalls now and then."""
        self.house.model.requests.clear()
        if not request.tools:
            return "They asked for many things."
        # An unanswered message, or a job's result, may stand before the person's latest words.
        token, kind = TOKEN.findall(request.question)[-1]
        chance = random.Random(f"{self.seed} {token} {request.follows_result}")
        if kind == "doomed":
            return Fail(400, f"no answer to {token}")
        if chance.random() < 0.15 and token not in self._troubled:
            self._troubled.add(token)
            self.model_faults[fault := chance.choice(["error", "broken", "stall"])] += 1
            await asyncio.sleep(2 * MODEL_TIMEOUT if fault == "stall" else 0)
            return Broken("Let me") if fault == "broken" else Fail(chance.choice([429, 500, 503]))
        if kind == "talk" or request.follows_result:
            return f"Answer to {token}: `{request.last_result if kind != 'talk' else 'Hi'}`"
        marking = f"{self.house.harmless} {token}"
        return {
            "exec": call("exec", command=marking),
            "approval": call("exec", command=f"{self.house.risky} {token}"),
            "notify": call("node_notify", node=chance.choice(GADGETS), title=token),
            "remote": call("node_run", node=chance.choice(COMPUTERS), command=marking),
            "browse": call("browser", action="navigate", url=self.house.page(f"/mark/{token}")),
            "reminder": call(
                "cron",
                action="add",
                name=token,
                at=f"{chance.randint(1, 8)}s",
                steps=[step("exec", command=marking)],
            ),
        }[kind]

    async def _person(self, person):
        chance = random.Random(f"{self.seed} {person}")
        while self.going:
            await asyncio.sleep(chance.uniform(0, 8))
            token = self._token(*chance.choices(list(ERRANDS), ERRANDS.values()), person)
            await self.house.chats.say(person, token)
            await self._note(token, self._hear(person, token, chance))

    async def _hear(self, person, token, chance):
        """Reads the chat until the answer, and then a reminder's result, has come."""
        answer = result = None
        while True:
            text = await self.house.chats.inboxes[person].get()
            if not re.search(rf"\b{token}\b", text):
                continue
            if asked := re.search(r"Approval needed \((\w+)\)", text):
                await asyncio.sleep(chance.uniform(0, 4))
                await self.house.chats.say(person, f"/approve {asked[1]}")
            elif "nswer to" in text:
                answer = text
            elif text.startswith(("marked", "The job")):
                result = text
            if answer and "Saved" not in answer:
                return answer
            if answer and result:
                return result

    async def _script(self, hook):
        chance = random.Random(f"{self.seed} {hook}")
        while self.going:
            await asyncio.sleep(chance.uniform(0, 3))
            token = self._token("hook", HOOKS.index(hook))
            await self._note(token, self._call_hook(hook, token))

    async def _call_hook(self, hook, token):
        """Calls until it is acknowledged, then waits for the rule's run to end."""

        async def history():
            args = {"action": "history", "name": hook}
            reply = await self.house.insist(
                "POST", "/tools/invoke", json={"tool": "rule", "args": args}
            )
            return reply["result"]["details"]["runs"]

        earlier = {run["id"] for run in await history()}
        headers = {"Authorization": f"Bearer {self.house.hook_secret}", "Idempotency-Key": token}
        accepted = await self.house.insist(
            "POST", f"/hooks/{hook}", json={"token": token}, headers=headers
        )
        assert accepted["ok"], accepted
        while True:
            await asyncio.sleep(0.5)
            if new := [run for run in await history() if run["ended"] and run["id"] not in earlier]:
                return f"marked {token}" if new[0]["status"] == "ok" else new[0]["summary"]

    async def _sensor(self):
        """MQTT acknowledges nothing here, so an event may be missed but never acted on twice."""
        while self.going:
            await asyncio.sleep(1)
            token = self._token("sensor", 0)
            self.told[token] = "unsure"
            await self.house.sensor.client.publish("house/sensor", f'{{"token": "{token}"}}')
            self.house.sensor.seen.clear()

    async def _note(self, token, hearing):
        try:
            said = await asyncio.wait_for(hearing, PATIENCE)
        except TimeoutError:
            self.lost.append(token)
            return
        if token.startswith(("talk", "doomed")):
            self.told[token] = "nothing"
        elif f"marked {token}" in said:
            self.told[token] = "done"
        elif not re.search(EXCUSES.get(token.partition("_")[0], UNKNOWN), said):
            self.lost.append(f"{token}: {said}")
        else:
            self.told[token] = "queued" if "Queued:" in said else "unsure"
            self.doubts[re.sub(r"\d+", "N", said)[:160]] += 1
