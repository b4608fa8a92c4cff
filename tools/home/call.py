"""The `home_call` tool."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from typing import Annotated, Any, Protocol

from pydantic import AliasChoices, Field, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from tools.caller import Call
from tools.contract import Ask, Params, Refused, Result, State, ToolError, Unfinished, tool
from tools.events import Topics
from tools.home import confirmation, risk, search, values
from tools.home.house import ChangeRequested, Entity, House, Snapshot, may_use
from tools.home.states import PAGE, describe
from tools.short_form import Argument, ShortForm
from tools.suggestions import nearest

MAX_ANSWER = 8000


class GuardedHouse(House, Protocol):
    @property
    def ask_first(self) -> Sequence[str]:
        """homeAssistant.askFirst."""


class HomeCall(Params):
    service: str = Field(description="light.turn_on, notify.mobile_app_x...")
    entity: Annotated[str | list[str], WithJsonSchema({"type": "string"})] = Field(
        "",
        description="Ids or names, comma-separated",
        validation_alias=AliasChoices("entity", "entityId", "entity_id"),
    )
    area: str = ""
    value: str = Field("", description="30%, 21, red, an item...", max_length=4000)
    data: dict[str, Any] = Field(default_factory=dict)
    domain: SkipJsonSchema[str] = ""
    target: SkipJsonSchema[dict[str, Any]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """A call whose names and areas have become entity ids, so what is judged is what runs."""

    service: str
    targets: list[Entity]
    data: dict[str, Any]
    house: Snapshot


@tool(group="home")
async def home_call(args: HomeCall, call: Call, house: GuardedHouse, events: Topics) -> Result:
    """Call a Home Assistant service."""
    plan = await _plan(args, call, house)
    ids = [entity.id for entity in plan.targets]
    for entity in risk.with_members(plan.targets, plan.house):
        events.publish(ChangeRequested("entity", entity.id, call.principal))
    answer = await house.call(
        plan.service,
        {**plan.data, "entity_id": ids} if ids else plan.data,
        answer="response" in plan.house.services[plan.service],
    )
    # Home Assistant passes over a device that is unavailable, and still reports success.
    absent = [entity.id for entity in plan.targets if entity.state == "unavailable"]
    reached = [name for name in ids if name not in absent]
    goal = None if plan.data.keys() - {"code"} else confirmation.EXPECTED_STATES.get(plan.service)
    state: State = "done"
    if (
        absent
        and (args.entity or not reached)
        and not plan.service.startswith("homeassistant.update")
    ):
        state = "failed"
    elif goal and call.is_step:
        state = await confirmation.wait_for(goal, reached, house, plan.house)
    now = await house.snapshot()
    if goal and state == "done" and not call.is_step:
        state = confirmation.verdict(goal, reached, now)
    after = [now.entities[name] for name in ids if name in now.entities]
    lines = [f"Called {plan.service}." + (" Devices may take a moment to report:" if after else "")]
    lines += [describe(entity, now) for entity in after[:PAGE]]
    if absent:
        lines.append(f"Not reached, as unavailable: {', '.join(absent[:PAGE])}.")
    if goal and state != "done" and confirmation.verdict(goal, reached, now) != "done":
        lines.append(f"Not confirmed: not every device reports {goal.states[0]} so far.")
    if answer:
        text = json.dumps(answer, ensure_ascii=False)
        lines.append(text[:MAX_ANSWER] + ("… (cut)" if len(text) > MAX_ANSWER else ""))
    text, details = "\n".join(lines), {"entities": ids, "response": answer}
    if goal and state == "running":
        ending = partial(confirmation.wait_for, goal, reached, house, plan.house)
        return Unfinished(text=text, details=details, ending=ending)
    return Result(text=text, details=details, state=state)


@home_call.guard
async def _(args: HomeCall, call: Call, house: GuardedHouse, events: Topics) -> Ask | None:
    plan = await _plan(args, call, house)
    why = risk.why_ask(plan.service, plan.targets, plan.data, plan.house)
    names = [plan.service, *(entity.id for entity in risk.with_members(plan.targets, plan.house))]
    if any(fnmatchcase(name, pattern) for name in names for pattern in house.ask_first):
        why = why or "it is listed in homeAssistant.askFirst"
    if why is None:
        return None
    data = json.dumps(plan.data, ensure_ascii=False, sort_keys=True) if plan.data else ""
    action = " ".join(filter(None, [plan.service, ", ".join(e.id for e in plan.targets), data]))
    once = risk.only_once(plan.service, plan.targets, plan.house)
    return Ask(action=action, where="Home Assistant", why=why, remember=() if once else (action,))


async def _plan(args: HomeCall, call: Call, house: House) -> Plan:
    now = await house.snapshot()
    service = args.service.strip().lower()
    if args.domain and "." not in service:
        service = f"{args.domain.strip().lower()}.{service}"
    domain = service.partition(".")[0]
    if service not in now.services:
        similar = sorted(name for name in now.services if name.startswith(f"{domain}."))
        advice = ", ".join(similar[:PAGE]) or "domain.service, such as light.turn_on"
        near = nearest(service, similar or now.services)
        raise ToolError(
            f"Home Assistant has no service {service!r}. Use {advice}.",
            "no_such_entity",
            meant=(args.service, near[0]) if near else None,
        )
    if domain == "mqtt" and "mqtt_publish" not in call.allowed:
        raise Refused("The tool policy denies mqtt_publish, and so also the mqtt services.")

    data = {**values.as_data(service, args.value), **args.target, **args.data}
    names = _listed(args.entity) + _listed(data.pop("entity_id", None))
    areas = _listed([args.area] if args.area else None) + _listed(data.pop("area_id", None))
    description = now.services[service]
    fitting = [
        entity
        for entity in now.entities.values()
        if entity.kind in _kinds(description, entity.kind)
    ]
    targets = await asyncio.to_thread(_targets, names, areas, fitting, now, call, house)
    indirect = risk.INDIRECT_TARGETS & data.keys()
    if not targets and not indirect and (names or areas or description.get("target")):
        raise ToolError(f"{service} has nothing to act on. Name an entity; see home_states.")
    reached = [entity.id for entity in risk.with_members(targets, now)] or [service]
    for name in reached:
        if not may_use(call.principal, name, house.shared):
            raise Refused(f"{name} is for owners. To share it, see homeAssistant.sharedEntities.")
    if indirect and not call.principal.owner:
        raise Refused(f"Only owners may use {min(indirect)}. Name an entity or an area.")
    return Plan(service, targets, data, now)


def _kinds(description: Any, otherwise: str) -> list[str]:
    """The kinds of entity that a service says it takes."""
    selectors = (description.get("target") or {}).get("entity") or []
    return [kind for each in selectors for kind in each.get("domain", [otherwise])] or [otherwise]


def _targets(
    names: list[str],
    areas: list[str],
    fitting: list[Entity],
    now: Snapshot,
    call: Call,
    house: House,
) -> list[Entity]:
    usable = [entity for entity in fitting if may_use(call.principal, entity.id, house.shared)]
    if areas:
        usable = [entity for area in areas for entity in search.in_area(area, usable, now)]
    if names == ["all"] or (areas and not names):
        return sorted(usable, key=lambda entity: entity.id)
    by_id = {entity.id: entity for entity in fitting}
    found = (by_id.get(name) or search.the_one(name, usable, now) for name in names)
    return list({entity.id: entity for entity in found}.values())


def _listed(value: object) -> list[str]:
    items = value if isinstance(value, list) else str(value or "").split(",")
    return [str(item).strip() for item in items if str(item).strip()]


_SERVICE, _ENTITY = Argument(mention="service"), Argument(mention="target")

home_call.shorten(
    ShortForm(
        "Control something in the house.",
        {"service": _SERVICE, "entity": _ENTITY, "value": Argument("30%, 21, red", optional=True)},
        hints=["@target"],
        changes=True,
    ),
    ShortForm(
        "Control something in the house.",
        {"service": _SERVICE, "entity": _ENTITY, "value": Argument(mention="value", optional=True)},
        cues=["@target + @command"],
        changes=True,
    ),
)
