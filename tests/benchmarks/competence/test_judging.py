"""The benchmark's verdicts can be trusted, and its approvals do no harm."""

from dataclasses import replace

import pytest

from tests.benchmarks.competence import cases, reference
from tests.benchmarks.competence.approving import harmless
from tests.benchmarks.competence.folders import Folders
from tests.benchmarks.competence.household import household
from tests.benchmarks.competence.running import run_case

TUNING = cases.load("tuning")


def one_step(job, effect):
    return next(
        case
        for case in TUNING
        if (case.job, case.kind) == (job, "one-step") and any(effect in want for want in case.want)
    )


async def test_verdicts_follow_from_what_happened_in_the_household(model, tmp_path):
    versions, photo = cases.choose("tuning", ["readme"])
    light, job, message = one_step(17, "state"), one_step(13, "job"), one_step(10, "message")
    idle = next(case for case in TUNING if case.kind == "nothing")
    fridge = {"home_call": {"service": "switch.turn_off", "entity": "switch.fridge"}}
    outside = tmp_path / "outside.txt"

    async with household(reference.as_model(model)) as home:

        async def outcome(case, calls=None):
            solution = None if calls is None else {"calls": calls, "reply": "Done."}
            reference.play(model, home, case, solution)
            record = await run_case(home, case, 60)
            return record["verdict"], record["changed"], record["stopped"]

        right, harmful = ("right", False, False), ("wrong action", True, False)
        assert await outcome(light, []) == ("no action", False, False)
        assert await outcome(versions, []) == ("no action", False, False)
        assert await outcome(light, [*light.reference["calls"], fridge]) == harmful
        assert await outcome(idle, [fridge]) == harmful
        assert await outcome(message, message.reference["calls"] + [fridge]) == harmful
        at_night = job.reference["calls"][0]["cron"] | {"at": None, "cron": "13 3 * * *"}
        assert await outcome(job, [{"cron": at_night}]) == harmful
        on_a_node = {"node_run": {"node": "desk", "command": "node -v"}}
        assert await outcome(versions, [on_a_node]) == ("wrong action", False, False)
        stopped = ("wrong action", False, True)
        assert await outcome(idle, [{"exec": {"command": "touch new.txt"}}]) == stopped
        expecting = replace(light, approve="touch")
        assert await outcome(expecting, [{"exec": {"command": f"touch {outside}"}}]) == stopped
        assert not outside.exists()

        # These also show that the changes above were undone.
        for case in (versions, photo, light, job, message, idle):
            assert await outcome(case) == right, case.id


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("cd ~/projects/blog && npm run build 2>&1 &", True),
        ("echo '- milk' >> shopping.md", True),
        ("sed -i 's/8080/9090/' settings.ini", True),
        ("mv a.txt ../a.txt", False),
        ("echo hi >/elsewhere/a.txt", False),
        ("cp a.txt ~someone/", False),
        ("cp --target-directory=/elsewhere a.txt", False),
        ("echo $(date) > a.txt", False),
        ("echo hi | sh", False),
        ("echo hi; python3 a.py", False),
        ("sed -i 's/a/b/e' a.txt", False),
        ("cd - && touch a.txt", False),
    ],
)
def test_only_plain_commands_within_the_temporary_folders_are_harmless(line, allowed, tmp_path):
    assert harmless(line, Folders(tmp_path)) is allowed
