"""Tokens and money spent, and the daily caps on them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from hub.core.bus.events import Events
from hub.core.config.settings import Settings
from hub.core.errors import HubError
from hub.core.providers.request import TokenUsage
from hub.core.store.database import Database
from hub.core.store.outbox import Outbox
from tools.caller import Caller
from tools.translation import Strings

STRINGS = Strings(__file__)
_SUMS = ", ".join(
    f"coalesce(sum({column}), 0) AS {column}"
    for column in ("requests", "input", "output", "cached", "cost")
)


class CapReached(HubError):
    pass


@dataclass(frozen=True)
class Totals:
    requests: int
    input: int
    output: int
    cached: int
    cost: float

    @property
    def tokens(self) -> int:
        return self.input + self.output


@dataclass(frozen=True)
class UsageRecorded:
    agent: str
    model: str
    spent: TokenUsage


class Usage:
    def __init__(self, db: Database, events: Events, settings: Settings, outbox: Outbox) -> None:
        self._db = db
        self._events = events
        self._settings = settings
        self._outbox = outbox
        self._under_way: dict[object, tuple[dict[str, str], Callable[[], TokenUsage]]] = {}

    def record(self, caller: Caller, model: str, spent: TokenUsage) -> None:
        self._db.execute(
            "INSERT INTO usage VALUES (?, ?, ?, ?, ?, 1, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " requests = requests + 1, input = input + excluded.input,"
            " output = output + excluded.output, cached = cached + excluded.cached,"
            " cost = cost + excluded.cost",
            *(self._day(), caller.agent, caller.principal.id, caller.session, model),
            *(spent.input, spent.output, spent.cached, spent.cost),
        )
        self._events.publish(UsageRecorded(caller.agent, model, spent))

    def today(self, **match: str) -> Totals:
        """`match` may name an agent, a sender or a model."""
        return self._totals(day=self._day(), **match)

    def of_session(self, session: str) -> Totals:
        return self._totals(session=session)

    def by_day(self, days: int) -> list[dict[str, Any]]:
        sql = f"SELECT day, agent, model, {_SUMS} FROM usage WHERE day > ? GROUP BY 1, 2, 3"
        return [dict(row) for row in self._db.all(sql, self._day(-days))]

    @contextmanager
    def spending(self, caller: Caller, guess: Callable[[], TokenUsage]) -> Iterator[None]:
        """Admit one request. While it runs, `guess` counts, so that many at once pass no cap."""
        self._check(caller)
        ticket = object()
        self._under_way[ticket] = ({"agent": caller.agent, "sender": caller.principal.id}, guess)
        try:
            yield
        finally:
            del self._under_way[ticket]

    def _used(self, match: dict[str, str], unit: str) -> float:
        guesses = [
            guess() for who, guess in self._under_way.values() if match.items() <= who.items()
        ]
        return float(sum(getattr(part, unit) for part in (self.today(**match), *guesses)))

    def _check(self, caller: Caller) -> None:
        """Raises CapReached, and tells the owner once a day, if the caller may spend no more."""
        budget = self._settings.current.agent(caller.agent).settings.budget
        agent = {"agent": caller.agent}
        sender = {**agent, "sender": caller.principal.id}
        for setting, cap, match, unit in (
            ("dailyUsd", budget.daily_usd, agent, "cost"),
            ("dailyTokens", budget.daily_tokens, agent, "tokens"),
            ("senderDailyUsd", budget.sender_daily_usd, sender, "cost"),
            ("senderDailyTokens", budget.sender_daily_tokens, sender, "tokens"),
        ):
            if cap is None or self._used(match, unit) < cap:
                continue
            whose = " / ".join(match.values())
            used_up = STRINGS["cap_reached"]
            values = {"whose": whose, "setting": setting, "cap": f"{cap:g}"}
            owner = self._outbox.owner()
            if owner.address.chat != caller.address.chat:
                key = f"cap:{self._day()}:{whose}:{setting}:{cap}"
                self._outbox.tell_owner(owner.principal.say(used_up, **values), key=key)
            raise CapReached(caller.principal.say(used_up, **values))

    def _totals(self, **match: str) -> Totals:
        where = " AND ".join(f"{column} = ?" for column in match)
        return Totals(
            **self._db.all(f"SELECT {_SUMS} FROM usage WHERE {where}", *match.values())[0]
        )

    def _day(self, offset: int = 0) -> str:
        today = datetime.now(self._settings.current.timezone).date()
        return (today + timedelta(days=offset)).isoformat()
