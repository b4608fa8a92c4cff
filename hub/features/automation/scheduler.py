"""Starts jobs when they are due. Only this moves a job's next run, so looking changes nothing."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from hub.core.config.settings import Settings
from hub.core.errors import HubError
from hub.core.store.retention import RetentionClock
from hub.features.automation.clock import IMPLAUSIBLY_LATE, LEAP, LONGEST_SLEEP, ClockWatch
from hub.features.automation.config import AutomationKeys
from hub.features.automation.run_lifecycle import CATCH_UP, Runner
from hub.features.automation.store import Store
from tools.automation import time_descriptions
from tools.automation.spec import Automation
from tools.automation.sun import Place
from tools.translation import Strings

STRINGS = Strings(__file__)
log = logging.getLogger(__name__)

ON_TIME = 60
FINISHED_KEPT = 7 * 86400
MAX_FINISHED = 100


class Scheduler:
    def __init__(
        self,
        store: Store,
        runner: Runner,
        settings: Settings,
        retention: RetentionClock,
        place: Callable[[], Place | None],
    ) -> None:
        self._store = store
        self._runner = runner
        self._settings = settings
        self._retention = retention
        self.place = place
        self._last_place: Place | None = None
        self._changed = asyncio.Event()
        self._clock = ClockWatch()
        self._may_have_gone_back = True
        self._before_rewind: dict[str, float] = {}
        """By job, its next run, or when a one-off was used up, before the clock went back."""

    def plan(self, job: Automation) -> None:
        """After a job was added, paused, resumed or given another schedule."""
        assert job.schedule
        self._before_rewind.pop(job.id, None)
        due = job.schedule.after(time.time(), self._settings.current.timezone)
        if job.schedule.once:  # Its time may have come since it was checked.
            due = job.schedule.at
        self._store.set_next_run(job, due if job.enabled else None)
        self.wake()

    def follow_time_zone(self) -> None:
        zone = self._settings.current.timezone.key
        if self._store.db.get("jobs_time_zone") != zone:
            for job in self._store.all("job"):
                if (self._store.next_run(job) or 0) > time.time():
                    self.plan(job)
            self._store.db.put("jobs_time_zone", zone)

    def _follow_place(self) -> None:
        place = self.place()
        if place is None or place == self._last_place:
            return
        for job in self._store.all("job"):
            if job.schedule and job.schedule.sun and job.schedule.sun.place != place:
                sun = job.schedule.sun.model_copy(update={"place": place})
                schedule = job.schedule.model_copy(update={"sun": sun})
                with self._store.transaction():
                    self._store.put(moved := job.model_copy(update={"schedule": schedule}))
                    if (self._store.next_run(job) or 0) > time.time():
                        self.plan(moved)
        self._last_place = place

    def wake(self) -> None:
        self._changed.set()

    async def run(self) -> None:
        while True:
            self._changed.clear()
            try:
                self._follow_clock()
                self._follow_place()
                pause = self._start_next()
            except HubError as error:  # A full disk: the job stays due.
                log.error("%s", error)
                pause = LONGEST_SLEEP
            with suppress(TimeoutError):
                async with asyncio.timeout(min(pause, LONGEST_SLEEP)):
                    await self._changed.wait()

    def prune(self) -> None:
        finished = [
            (max(at, self._used_up(item)), item)
            for item in self._store.items.values()
            if (at := item.finished_at) and not item.in_config
            # A clock that is far ahead makes every `until` look past.
            if not item.until or at <= self._retention.now()
        ]
        finished.sort(key=lambda each: each[0], reverse=True)
        for place, (at, job) in enumerate(finished):
            is_surplus = place >= MAX_FINISHED or at < self._retention.now() - FINISHED_KEPT
            if is_surplus and not self._store.backlog(job):
                self._store.delete(job)

    def _follow_clock(self) -> None:
        leap = self._clock.leap()
        self._may_have_gone_back |= leap == "back"
        if self._may_have_gone_back:
            with self._store.transaction():
                for job in self._store.all("job"):
                    self._rewind(job, time.time())
            self._may_have_gone_back = False
        elif leap == "forward":
            for job in self._store.all("job"):
                if job.id in self._before_rewind:
                    self._undo_rewind(job, time.time())

    def _rewind(self, job: Automation, now: float) -> None:
        """Takes back what a clock that was ahead did to a job."""
        assert job.schedule
        home, due = self._settings.current.timezone, self._store.next_run(job)
        if job.schedule.once:
            at = job.schedule.at or 0
            if due is None and at > now and (used := self._used_up(job)) > at + CATCH_UP:
                self._store.put(job.model_copy(update={"enabled": True}))
                self._store.set_next_run(job, at)
                self._before_rewind[job.id] = used
        elif job.spent and job.spent > now + LEAP and not job.enabled:
            self._store.put(revived := job.model_copy(update={"enabled": True, "spent": None}))
            self.plan(revived)
        elif due and due > (job.schedule.after(now + LEAP, home) or due):
            self._store.set_next_run(job, job.schedule.after(now, home))
            self._before_rewind.setdefault(job.id, due)

    def _undo_rewind(self, job: Automation, now: float) -> None:
        """If the clock is again where it was, then it was the earlier time that was wrong."""
        assert job.schedule
        before, home = self._before_rewind[job.id], self._settings.current.timezone
        if before <= (now if job.schedule.once else job.schedule.after(now, home) or 0):
            with self._store.transaction():
                self._store.set_next_run(job, None if job.schedule.once else before)
                if job.schedule.once:
                    self._store.put(job.model_copy(update={"enabled": False}))
            del self._before_rewind[job.id]

    def _used_up(self, job: Automation) -> float:
        """When the schedule last started it, by the clock of that moment."""
        runs = self._store.history(job, 5)
        return next((run.started for run in runs if run.cause != "manual"), 0)

    def _start_next(self) -> float:
        """Returns how long nothing more is due."""
        since = 0 if self._clock.is_settled else time.time() - IMPLAUSIBLY_LATE
        earliest = self._store.earliest(since)
        if earliest is None or not AutomationKeys.of(self._settings.current).cron.enabled:
            return LONGEST_SLEEP
        job, due = earliest
        now = time.time()
        if due <= now:
            with self._store.transaction():
                self._start(job, due, now)
        return max(due - now, 0)

    def _start(self, job: Automation, due: float, now: float) -> None:
        assert job.schedule
        home = self._settings.current.timezone
        following = job.schedule.after(now, home)
        self._store.set_next_run(job, following)
        if self._store.backlog(job) and following is not None:
            self._runner.record(job, "schedule", "skipped", "The run before it had not ended.")
        elif now - due <= ON_TIME:
            self._runner.offer(job, "schedule", {"due": self._in_words(job, due)})
        else:
            self._catch_up(job, due, now)
        if following is None:
            spent = None if job.schedule.once else now
            self._store.put(job.model_copy(update={"enabled": False, "spent": spent}))

    def _catch_up(self, job: Automation, due: float, now: float) -> None:
        assert job.schedule
        is_reminder = job.schedule.once and not (job.action.steps or job.action.prompt)
        home = self._settings.current.timezone
        latest = job.schedule.latest(now - CATCH_UP, now, home)
        if latest is None and (is_reminder or due > now - CATCH_UP):
            latest = due
        # The next heartbeat makes up for any that were missed.
        is_made_up = is_reminder or (latest and job.in_config)
        if due <= now - CATCH_UP and not is_made_up:
            at = self._in_words(job, due)
            why = job.caller.principal.say(STRINGS["job.missed"], at=at)
            self._runner.record(job, "schedule", "missed", why)
        if latest:
            self._runner.offer(job, "catch-up", {"due": self._in_words(job, latest)})

    def _in_words(self, job: Automation, due: float) -> str:
        assert job.schedule
        return time_descriptions.moment(due, job.schedule.zone(self._settings.current.timezone))
