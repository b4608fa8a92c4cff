"""Takes out of a draft whatever nodehub's own schema refuses, until the rest is valid."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from hub.core.config.loading import describe_problem, expand
from hub.core.config.schema import Config
from hub.core.errors import HubError
from hub.core.policy.block import sender_key
from hub.features.openclaw_import.draft import ConfigDraft, Place, walk
from hub.features.openclaw_import.safeguards import make_up_for

_MOST_STEPS = 2000


def variables_used(data: Any) -> set[str]:
    used: set[str] = set()
    for _, value in walk(data):
        if isinstance(value, str):
            used.update(re.findall(r"(?<!\$)\$\{([A-Za-z_]\w*)\}", value))
        elif isinstance(value, dict) and value.get("source") == "env" and "id" in value:
            used.add(str(value["id"]))
    return used


def validate(data: Any, env: Mapping[str, str]) -> Config:
    """A variable that is not set yet gets a stand-in, so that its setting is kept."""

    def stand_in(name: str) -> str:
        if re.search("URL|HOST|SERVER|PROXY", name):
            return "http://unset.invalid"
        return "18789" if name.endswith("PORT") else f"stand-in-for-{name}"

    stand_ins = {name: stand_in(name) for name in variables_used(data)}
    return Config.model_validate(expand(data, {**stand_ins, **env}))


def prune(draft: ConfigDraft, env: Mapping[str, str]) -> Config:
    for _ in range(_MOST_STEPS):
        try:
            return validate(draft.data, env)
        except ValidationError as error:
            problem = error.errors()[0]
        place, why = _culprit(draft, problem)
        if not place:
            raise HubError(f"{describe_problem(problem)} Nothing was changed.")
        if not _drop_one_model(draft, place, why):
            make_up_for(draft, place, draft.leave_out(place, why))
    raise HubError(f"Over {_MOST_STEPS} settings do not fit. Is this an OpenClaw config?")


def _culprit(draft: ConfigDraft, problem: Mapping[str, Any]) -> tuple[Place, str]:
    """The narrowest part of the draft that a problem is about."""
    steps, why = list(problem["loc"]), describe_problem({**problem, "loc": ()})
    if unknown := re.match(r'unknown key "(.*?)"\. ', why):
        steps, why = [*steps, unknown[1]], "nodehub has no such setting"
    elif named := re.match(r"([a-z][\w.\[\]-]*)(?::| needs) (.*)", why, re.S):
        # A check of a whole section begins its message with the key that it means.
        steps += [int(s) if s.isdigit() else s for s in re.findall(r"[\w-]+", named[1])]
    elif steps[-1:] == ["toolsBySender"]:
        # Its keys are checked together, and the message quotes the one at fault.
        steps += [key for key in draft.section(*steps) if f'"{key}"' in why][:1]
    elif steps[-2:-1] == ["toolsBySender"]:
        # The check of ids sees each key in its normal spelling.
        spelt = {sender_key(key): key for key in draft.section(*steps[:-1])}
        steps[-1] = spelt.get(steps[-1], steps[-1])
    elif why.startswith("userTimezone"):
        steps.append("userTimezone")
    elif steps[-1:] == ["[key]"] and steps[:2] == ["plugins", "entries"]:
        why = "nodehub runs no plugins"
    place: Place = ()
    for step in steps:
        parent = draft.get(*place)
        if step not in (range(len(parent)) if isinstance(parent, list) else draft.section(*place)):
            break
        place = (*place, step)
    if place[:2] == ("models", "providers") and place[3:] == ("api",):
        return place[:3], "nodehub does not speak its api; use its OpenAI-compatible address"
    return place, why


def _drop_one_model(draft: ConfigDraft, place: Place, why: str) -> bool:
    """One unusable fallback should not cost an agent its other models."""
    missing, choice = re.search(r'there is no provider "(.*?)"', why), draft.section(*place)
    if not missing or not choice:
        return False
    refs = [choice["primary"], *choice.get("fallbacks", [])]
    kept = [ref for ref in refs if ref.partition("/")[0].strip().lower() != missing[1]]
    if not kept or kept == refs:
        return False
    draft.put(place, {"primary": kept[0], "fallbacks": kept[1:]})
    draft.report.left_out += [
        f"the model {ref}: no such provider" for ref in refs if ref not in kept
    ]
    return True
