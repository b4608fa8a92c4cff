"""Jobs, hooks and rules in plain words, so that people can check what they asked for."""

import re
from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from tools.automation.schedule import DAY, Schedule
from tools.automation.spec import Action, Automation, Step, Trigger
from tools.automation.templates import as_text

Say = Callable[[str, str], str]
"""Chooses between English and Chinese."""

_SPANS = ((DAY, "day", "天"), (3600, "hour", "小时"), (60, "minute", "分钟"), (1, "second", "秒"))
_NODE_EVENTS = {
    "online": ("comes online", "上线"),
    "offline": ("goes offline", "离线"),
    "battery": ("reports its battery", "报告电量"),
    "motion": ("sees motion", "检测到移动"),
    "motion.end": ("stops seeing motion", "不再检测到移动"),
}
_OPERATORS = {
    "==": ("is", "是"),
    "!=": ("is not", "不是"),
    ">=": ("is at least", "不低于"),
    "<=": ("is at most", "不高于"),
    ">": ("is above", "高于"),
    "<": ("is below", "低于"),
    "and": ("and", "且"),
    "or": ("or", "或"),
    "now.hour": ("the hour", "当前小时"),
    "now.time": ("the time", "当前时间"),
    "now.weekday": ("the weekday", "星期"),
}
_CONDITION_PARTS = re.compile(
    r"""states\(\s*['"]([\w.]+)['"]\s*\)|'[^']*'|"[^"]*"|[=!<>]=|[<>]|[\w.]+"""
)


def span(seconds: float, say: Say) -> str:
    size, english, chinese = next((s for s in _SPANS if seconds % s[0] == 0), _SPANS[-1])
    count = seconds / size
    return say(f"{count:g} {english}{'' if count == 1 else 's'}", f"{count:g} {chinese}")


def interval(seconds: float, say: Say) -> str:
    length = span(seconds, say)
    return say(f"Every {length.removeprefix('1 ')}", f"每 {length}")


def moment(timestamp: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(timestamp, zone).strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00")


def sentence(item: Automation, home: ZoneInfo, say: Say) -> str:
    return when(item, home, say) + say(": ", "：") + does(item.action, say) + say(".", "。")


def when(item: Automation, home: ZoneInfo, say: Say) -> str:
    if item.schedule:
        parts = [_schedule(item.schedule, home, say)]
    else:
        trigger = _trigger(item.rule.when if item.rule else Trigger(hook=item.name), say)
        parts = [say(f"When {trigger}", f"当{trigger}时")]
    if item.rule and item.rule.debounce:
        quiet = span(item.rule.debounce, say)
        parts.append(say(f"once that has settled for {quiet}", f"稳定 {quiet}后"))
    if item.action.condition:
        parts.append(_condition(item.action.condition, say))
    if item.rule and item.rule.cooldown:
        pause = span(item.rule.cooldown, say)
        parts.append(say(f"at most once in {pause}", f"每 {pause}最多一次"))
    return say(", ", "，").join(parts)


def does(action: Action, say: Say) -> str:
    if action.empty:
        return say("start the rules that wait for it", "触发等待它的规则")
    parts = [_step(step, say) for step in action.steps]
    if action.text:
        parts.append(say(f"send “{action.text}”", f"发送“{action.text}”"))
    if action.prompt:
        parts.append(say(f"ask the agent “{action.prompt}”", f"让助手处理“{action.prompt}”"))
    text = say(", then ", "，然后").join(parts)
    if action.to == "none":
        return text + say(" (no message is sent)", "（不发送消息）")
    return text + (say(f" (to {action.to})", f"（发往 {action.to}）") if action.to else "")


def _schedule(schedule: Schedule, home: ZoneInfo, say: Say) -> str:
    zone = schedule.zone(home)
    if schedule.cron:
        english = CronSim(schedule.cron, datetime.now()).explain()
        return say(english, _cron_in_chinese(schedule.cron)) + f" ({zone.key})"
    if schedule.every:
        text = interval(schedule.every, say)
        if not schedule.clock:
            return text
        hour = f"{schedule.clock:%H:%M} ({zone.key})"
        return text + say(f" at {hour}", f"，{hour}")
    at = moment(schedule.at or 0, zone)
    return say(f"Once, at {at} ({zone.key})", f"在 {at} ({zone.key}) 执行一次")


def _cron_in_chinese(expression: str) -> str:
    weekly = re.fullmatch(r"(\d+) (\d+) \* \* (\*|[0-7,-]+)", expression)
    if not weekly:
        return f"按 cron 计划 {expression}"
    minute, hour, days = weekly.groups()
    named = re.sub(r"\d", lambda day: "周" + "日一二三四五六日"[int(day[0])], days)
    named = named.replace("*", "天").replace("-", "至").replace(",", "、")
    return f"每{named} {int(hour):02}:{int(minute):02}"


def _trigger(trigger: Trigger, say: Say) -> str:
    subject = trigger.subject
    if trigger.mqtt:
        return say(f"a message arrives on {subject}", f" MQTT 主题 {subject} 收到消息")
    if trigger.hook:
        return say(f"/hooks/{subject} is called", f" /hooks/{subject} 被调用")
    if trigger.process:
        return say(f"a background command like “{subject}” ends", f"后台命令“{subject}”结束")
    bounds = [
        say(f"{english} {value:g}", f"{chinese} {value:g}")
        for value, english, chinese in (
            (trigger.above, "above", "高于"),
            (trigger.below, "below", "低于"),
        )
        if value is not None
    ]
    limit = say(" and ", " 且").join(bounds)
    if trigger.node:
        node = say("any node", "任一设备") if subject == "*" else subject
        if limit:
            return say(f"the battery of {node} goes {limit}%", f" {node} 的电量{limit}% ")
        english, chinese = _NODE_EVENTS[trigger.event or ""]
        return say(f"{node} {english}", f" {node} {chinese}")
    if trigger.attribute:
        subject = say(f"{trigger.attribute} of {subject}", f"{subject} 的 {trigger.attribute}")
    if limit:
        return say(f"{subject} goes {limit}", f" {subject} {limit} ")
    start = say(f" from {trigger.was}", f"从 {trigger.was} ") if trigger.was else ""
    end = say(f" to {trigger.to}", f"变为 {trigger.to} ") if trigger.to else say("", "变化")
    return say(f"{subject} changes{start}{end}", f" {subject} {start}{end}")


def _condition(source: str, say: Say) -> str:
    def reword(part: re.Match[str]) -> str:
        if part[0] in _OPERATORS:
            return say(*_OPERATORS[part[0]])
        return part[1] or re.sub(r"^(event\.)?(payload\.)?", "", part[0])

    spaced = _CONDITION_PARTS.sub(reword, source.strip().removeprefix("{{").removesuffix("}}"))
    return say("if ", "如果 ") + spaced.strip()


def _step(step: Step, say: Say) -> str:
    args = dict(step.args)

    def take(name: str) -> str:
        return as_text(args.pop(name))

    if step.tool == "node_camera" and "node" in args and args.get("action", "snap") == "snap":
        args.pop("action", None)
        text = say("take a photo with {}", "用 {} 拍照").format(take("node"))
    elif step.tool == "node_screen" and "node" in args:
        text = say("take a screenshot of {}", "截取 {} 的屏幕").format(take("node"))
    elif step.tool in {"exec", "node_run"} and {"command", "cmd"} & args.keys():
        text = say("run `{}`", "运行 `{}`").format(take("command" if "command" in args else "cmd"))
    elif step.tool == "home_call" and {"service", "entity"} <= args.keys():
        text = say("call {} on {}", "调用 {}（{}）").format(take("service"), take("entity"))
    elif step.tool == "mqtt_publish" and {"topic", "payload"} <= args.keys():
        text = say("publish {} to {}", "发布 {} 到 {}").format(take("payload"), take("topic"))
    elif step.tool == "message" and "message" in args:
        text = say("send “{}”", "发送“{}”").format(take("message"))
    else:
        text = say("use {}", "使用 {}").format(step.tool)
    if args:
        text += " (" + ", ".join(f"{name}: {as_text(value)}" for name, value in args.items()) + ")"
    return f"{text} {_condition(step.condition, say)}" if step.condition else text
