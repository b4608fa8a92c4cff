"""The times and the jobs that a message names."""

from hub.core.agent.situation import Findings
from hub.features.automation.store import Store
from tools.automation.manage import visible_to
from tools.caller import Caller
from tools.phrases import keywords
from tools.utterance import Utterance

_MOST_JOBS = 5
_ABOUT_ANY_JOB = keywords("reminder remind job every daily day morning evening 提醒 每天 任务")


class JobSituation:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def find(self, message: Utterance, caller: Caller, allowed: frozenset[str]) -> Findings:
        from tools.automation.time_phrases import times_in

        asked = ", ".join(c.text.strip() for c in message.clauses if c.mood == "request")
        times = times_in(asked)
        wanted = keywords(message.prose) - _ABOUT_ANY_JOB
        shared = {
            job.name: len(wanted & keywords(f"{job.name} {job.action.text or ''}"[:200]))
            for job in visible_to(caller, self._store.all("job"))
            if "cron" in allowed and not job.is_finished
        }
        best = max(shared.values(), default=0)
        return Findings(
            mentions={
                "time": [time.text for time in times],
                "clock": [time.text for time in times if time.is_exact],
                "repeat": [time.text for time in times if time.repeats],
                "opening_time": [time.text for time in times if time.start == 0],
                "job": [name for name, count in shared.items() if count == best > 0][:_MOST_JOBS],
            }
        )
