"""Ends the work that a backup caught open. It has probably been done since, and must not repeat."""

import time
from zoneinfo import ZoneInfo

from hub.core.agent.turns import TurnResult
from hub.core.store.database import Database
from hub.features.automation.store import Store
from tools.translation import Strings

STRINGS = Strings(__file__)


def end_pending_work(db: Database) -> list[str]:
    """Returns the names of the jobs that were passed over."""
    db.execute(
        "UPDATE turns SET state = 'ended', awaits = NULL, ending = ? WHERE state != 'ended'",
        TurnResult(status="stopped").model_dump_json(),
    )
    db.execute("UPDATE approvals SET expires = 0 WHERE state = 'pending'")
    db.execute("UPDATE channel_inbox SET body = NULL WHERE body IS NOT NULL")
    db.execute("UPDATE errands SET state = 'stopped' WHERE state = 'running'")
    db.execute("DELETE FROM node_queue")
    db.execute("UPDATE calls SET ticket = NULL WHERE ticket IS NOT NULL")
    # A hub kills the commands that it finds here, and the original hub may still be running them.
    db.execute("DELETE FROM processes")
    store = Store(db)
    for item in store.with_open_runs():
        for each in store.open_runs(item):
            why = item.caller.principal.say(STRINGS["was_open"])
            store.end(item, each.run.id, "interrupted", why)
    return _pass_over_due_jobs(store)


def _pass_over_due_jobs(store: Store) -> list[str]:
    now, zone = time.time(), ZoneInfo(store.db.get("jobs_time_zone", "UTC"))
    names = []
    for job in store.all("job"):
        due, action = store.next_run(job), job.action
        if due is None or due > now or job.schedule is None:
            continue
        # A reminder is only a message, which is better heard twice than never.
        if job.schedule.once and not (action.steps or action.prompt or action.url):
            continue
        following = job.schedule.after(now, zone)
        store.set_next_run(job, following)
        if following is None:
            spent = None if job.schedule.once else now
            store.put(job.model_copy(update={"enabled": False, "spent": spent}))
        why = job.caller.principal.say(STRINGS["came_due"])
        store.end(job, store.add_run(job, "schedule"), "missed", why)
        names.append(job.name)
    return names
