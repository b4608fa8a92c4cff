"""Jobs, hooks and rules in plain words, so that people can check what they asked for."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from tools.automation.schedule import DAY, Schedule
from tools.automation.spec import Action, Automation, Step, Trigger
from tools.automation.templates import as_text
from tools.caller import Principal
from tools.translation import Strings

STRINGS = Strings(__file__)
_UNITS = {"day": DAY, "hour": 3600, "minute": 60, "second": 1}

_OPERATORS = {
    "==": STRINGS["condition.is"],
    "!=": STRINGS["condition.is_not"],
    ">=": STRINGS["condition.at_least"],
    "<=": STRINGS["condition.at_most"],
    ">": STRINGS["condition.above"],
    "<": STRINGS["condition.below"],
    "and": STRINGS["condition.and"],
    "or": STRINGS["condition.or"],
    "now.hour": STRINGS["condition.hour"],
    "now.time": STRINGS["condition.time"],
    "now.weekday": STRINGS["condition.weekday"],
}
_CRON_SIGNS = {"*": STRINGS["cron.day"], "-": STRINGS["cron.through"], ",": STRINGS["cron.and"]}
_CONDITION_PARTS = re.compile(
    r"""states\(\s*['"]([\w.]+)['"]\s*\)|'[^']*'|"[^"]*"|[=!<>]=|[<>]|[\w.]+"""
)


def span(seconds: float, reader: Principal) -> str:
    count, unit = _in_largest_unit(seconds)
    if count == 1:
        return reader.say(STRINGS[f"span.one.{unit}"])
    return reader.say(STRINGS[f"span.many.{unit}"], count=f"{count:g}")


def interval(seconds: float, reader: Principal) -> str:
    count, unit = _in_largest_unit(seconds)
    if count == 1:
        return reader.say(STRINGS[f"schedule.each.{unit}"])
    return reader.say(STRINGS["schedule.every"], length=span(seconds, reader))


def _in_largest_unit(seconds: float) -> tuple[float, str]:
    unit = next((unit for unit, size in _UNITS.items() if seconds % size == 0), "second")
    return seconds / _UNITS[unit], unit


def moment(timestamp: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(timestamp, zone).strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00")


def sentence(item: Automation, home: ZoneInfo, reader: Principal) -> str:
    return (
        when(item, home, reader)
        + reader.say(STRINGS["colon"])
        + does(item.action, reader)
        + reader.say(STRINGS["full_stop"])
    )


def when(item: Automation, home: ZoneInfo, reader: Principal) -> str:
    if item.schedule:
        parts = [_schedule(item.schedule, home, reader)]
    else:
        trigger = _trigger(item.rule.when if item.rule else Trigger(hook=item.name), reader)
        parts = [reader.say(STRINGS["when.trigger"], trigger=trigger)]
    if item.rule and item.rule.debounce:
        quiet = span(item.rule.debounce, reader)
        parts.append(reader.say(STRINGS["when.settled"], quiet=quiet))
    if item.action.condition:
        parts.append(_condition(item.action.condition, reader))
    if item.rule and item.rule.cooldown:
        pause = span(item.rule.cooldown, reader)
        parts.append(reader.say(STRINGS["when.cooldown"], pause=pause))
    return reader.say(STRINGS["comma"]).join(parts)


def does(action: Action, reader: Principal) -> str:
    if action.empty:
        return reader.say(STRINGS["does.start_rules"])
    parts = [_step(step, reader) for step in action.steps]
    if action.text:
        parts.append(reader.say(STRINGS["does.send"], text=action.text))
    if action.prompt:
        parts.append(reader.say(STRINGS["does.ask_agent"], prompt=action.prompt))
    text = reader.say(STRINGS["does.then"]).join(parts)
    if action.to == "none":
        return text + reader.say(STRINGS["does.no_message"])
    return text + (reader.say(STRINGS["does.to"], to=action.to) if action.to else "")


def _schedule(schedule: Schedule, home: ZoneInfo, reader: Principal) -> str:
    zone = schedule.zone(home)
    if schedule.cron:
        return f"{_cron(schedule.cron, reader)} ({zone.key})"
    if schedule.every:
        text = interval(schedule.every, reader)
        if not schedule.clock:
            return text
        hour = f"{schedule.clock:%H:%M} ({zone.key})"
        return text + reader.say(STRINGS["schedule.at_hour"], hour=hour)
    at = moment(schedule.at or 0, zone)
    return reader.say(STRINGS["schedule.once_at"], at=at, zone=zone.key)


def _cron(expression: str, reader: Principal) -> str:
    # The library explains every expression, but only in English.
    if reader.language == "en":
        return CronSim(expression, datetime.now()).explain()
    weekly = re.fullmatch(r"(\d+) (\d+) \* \* (\*|[0-7,-]+)", expression)
    if not weekly:
        return reader.say(STRINGS["cron.other"], expression=expression)
    minute, hour, days = weekly.groups()
    named = "".join(
        reader.say(_CRON_SIGNS.get(sign) or STRINGS[f"weekday.{int(sign) % 7}"]) for sign in days
    )
    return reader.say(STRINGS["cron.weekly"], days=named, time=f"{int(hour):02}:{int(minute):02}")


def _trigger(trigger: Trigger, reader: Principal) -> str:
    subject = trigger.subject
    if trigger.mqtt:
        return reader.say(STRINGS["trigger.mqtt"], subject=subject)
    if trigger.hook:
        return reader.say(STRINGS["trigger.hook"], subject=subject)
    if trigger.process:
        return reader.say(STRINGS["trigger.process"], subject=subject)
    bounds = [
        reader.say(bound, value=f"{value:g}")
        for value, bound in (
            (trigger.above, STRINGS["trigger.above"]),
            (trigger.below, STRINGS["trigger.below"]),
        )
        if value is not None
    ]
    limit = reader.say(STRINGS["trigger.and"]).join(bounds)
    if trigger.node:
        node = reader.say(STRINGS["trigger.any_node"]) if subject == "*" else subject
        if limit:
            return reader.say(STRINGS["trigger.battery"], node=node, limit=limit)
        return reader.say(STRINGS[f"trigger.node.{trigger.event}"], node=node)
    if trigger.attribute:
        subject = reader.say(
            STRINGS["trigger.attribute"], attribute=trigger.attribute, subject=subject
        )
    if limit:
        return reader.say(STRINGS["trigger.crosses"], subject=subject, limit=limit)
    start = reader.say(STRINGS["trigger.from"], was=trigger.was) if trigger.was else ""
    end = (
        reader.say(STRINGS["trigger.to"], to=trigger.to)
        if trigger.to
        else reader.say(STRINGS["trigger.any_change"])
    )
    return reader.say(STRINGS["trigger.changes"], subject=subject, start=start, end=end)


def _condition(source: str, reader: Principal) -> str:
    def reword(part: re.Match[str]) -> str:
        if part[0] in _OPERATORS:
            return reader.say(_OPERATORS[part[0]])
        return part[1] or re.sub(r"^(event\.)?(payload\.)?", "", part[0])

    spaced = _CONDITION_PARTS.sub(reword, source.strip().removeprefix("{{").removesuffix("}}"))
    return reader.say(STRINGS["when.if"]) + spaced.strip()


def _step(step: Step, reader: Principal) -> str:
    args = dict(step.args)

    def take(name: str) -> str:
        return as_text(args.pop(name))

    if step.tool == "node_camera" and "node" in args and args.get("action", "snap") == "snap":
        args.pop("action", None)
        text = reader.say(STRINGS["step.photo"], node=take("node"))
    elif step.tool == "node_screen" and "node" in args:
        text = reader.say(STRINGS["step.screenshot"], node=take("node"))
    elif step.tool in {"exec", "node_run"} and {"command", "cmd"} & args.keys():
        text = reader.say(
            STRINGS["step.run"], command=take("command" if "command" in args else "cmd")
        )
    elif step.tool == "home_call" and {"service", "entity"} <= args.keys():
        text = reader.say(STRINGS["step.call"], service=take("service"), entity=take("entity"))
    elif step.tool == "mqtt_publish" and {"topic", "payload"} <= args.keys():
        text = reader.say(STRINGS["step.publish"], payload=take("payload"), topic=take("topic"))
    elif step.tool == "message" and "message" in args:
        text = reader.say(STRINGS["step.message"], text=take("message"))
    else:
        text = reader.say(STRINGS["step.tool"], tool=step.tool)
    if args:
        text += " (" + ", ".join(f"{name}: {as_text(value)}" for name, value in args.items()) + ")"
    if step.may_fail:
        text += reader.say(STRINGS["step.may_fail"])
    return f"{text} {_condition(step.condition, reader)}" if step.condition else text
