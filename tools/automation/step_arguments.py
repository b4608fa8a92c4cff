"""Fills in the arguments of a step, quoting each value for whatever will read it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from tools.automation import templates
from tools.automation.html_quoting import fill_page, fill_script
from tools.automation.shell_quoting import check_command, fill_command
from tools.automation.templates import MARK, Scope, as_text, is_template, templates_in

Place = Literal["command", "script", "page", "prompt", "url", "path", "text"]
_COMMAND = ("command", "cmd")
_PROMPTS = {("cron", "prompt"), ("session_spawn", "task"), ("session_send", "message")}
_CANVAS_CONTENT = ("content", "javaScript", "html", "svg", "markdown", "chart")
_BROWSER_TEXT = ("text", "fn", "script", "key", "value", "promptText")
_PATHS = ("path", "file", "filePath", "file_path", "media", "workdir", "cwd")
_NOT_FROM_EVENTS = ("if", "condition", "job", "patch", "payload")
"""In a job that a step adds, these are code or may hold some."""
_OPENS_A_TEMPLATE = re.compile(r"\{[{%]|\{\Z")


def check_args(tool: str, args: Mapping[str, Any]) -> None:
    """Raises ValueError for a template that could never be filled in, or not safely."""
    templates.check(dict(args))
    for name, value in args.items():
        if _place(tool, name, args) == "command" and isinstance(value, str) and is_template(value):
            check_command(templates.outline(value))
    if tool in {"browser", "canvas"} and any(templates_in(_action(args))):
        raise ValueError(f"a template cannot choose what {tool} does; use steps with if")
    if tool == "cron":
        _check_job(args)


def _check_job(args: Mapping[str, Any]) -> None:
    for name in _NOT_FROM_EVENTS:
        if any(templates_in(args.get(name))):
            raise ValueError(f"in a job that a step adds, {name} cannot hold a template")
    steps = args.get("steps") or []
    for step in steps if isinstance(steps, list) else [steps]:
        if not (isinstance(step, dict) and isinstance(step.get("args", {}), dict)):
            raise ValueError("write each step of the job as {tool, args}")
        if any(templates_in([value for name, value in step.items() if name != "args"])):
            raise ValueError("in a job that a step adds, only a step's args can hold a template")
        check_args(tool_name(str(step.get("tool"))), step.get("args", {}))


def tool_name(spelling: str) -> str:
    """The name that quoting goes by, so that no other spelling escapes it."""
    name = spelling.strip()
    if "__" in name:
        return name
    name = re.sub("^sessions_", "session_", name.lower())
    return {"bash": "exec", "automations": "cron", "apply-patch": "apply_patch"}.get(name, name)


def fill_args(tool: str, args: Mapping[str, Any], scope: Scope) -> dict[str, Any]:
    return _Filler(scope, is_read_again=tool == "cron").args(tool, args)


def _action(args: Mapping[str, Any]) -> object:
    return args.get("kind") or args.get("action")


def _place(tool: str, name: str, args: Mapping[str, Any]) -> Place:
    if tool in {"exec", "node_run"} and name in _COMMAND:
        return "command"
    if tool == "canvas" and name in _CANVAS_CONTENT:
        return "script" if args.get("action") == "eval" else "page"
    if tool == "browser" and name in _BROWSER_TEXT and _action(args) == "evaluate":
        return "script"
    if (tool, name) in _PROMPTS:
        return "prompt"
    if name.lower().endswith("url"):
        return "url"
    return "path" if name in _PATHS else "text"


@dataclass(frozen=True)
class _Filler:
    scope: Scope
    is_read_again: bool
    """A job that a step adds has templates of its own."""

    def args(self, tool: str, args: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self._argument(tool, name, value, args) for name, value in args.items()}

    def _argument(self, tool: str, name: str, value: Any, args: Mapping[str, Any]) -> Any:
        if isinstance(value, str):
            return self._text(tool, name, value, args) if is_template(value) else value
        if tool == "cron" and name == "steps" and value:
            return [
                step | {"args": self.args(tool_name(str(step.get("tool"))), step.get("args", {}))}
                for step in value
            ]
        if tool == "browser" and name == "request" and isinstance(value, dict):
            return self.args(tool, {"action": _action(args), **value})
        if tool == "browser" and name == "actions" and isinstance(value, list):
            return [self.args(tool, each) if isinstance(each, dict) else each for each in value]
        return self._nested(value)

    def _text(self, tool: str, name: str, source: str, args: Mapping[str, Any]) -> Any:
        match _place(tool, name, args):
            case "command":
                on_node = tool == "node_run" or args.get("host") == "node" or "node" in args
                return self._marked(source, partial(fill_command, on_node=on_node))
            case "script":
                return self._marked(source, fill_script)
            case "page":
                return self._marked(source, fill_page)
            case "prompt":
                return f"{self._fill(source, templates.quoted)}\n{templates.ONLY_DATA}"
            case "url" if not _is_one_expression(source):
                return self._fill(source, lambda part: quote(_staying_below(part), safe=""))
            case "path" if not _is_one_expression(source):
                return self._fill(source, _staying_below)
        return self._fill(source, as_text)

    def _nested(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._nested(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._nested(item) for item in value]
        if not isinstance(value, str):
            return value
        if _is_one_expression(value):  # Inside JSON, a number stays a number.
            return self._inert(templates.evaluate(value, self.scope))
        return self._fill(value, as_text)

    def _fill(self, source: str, write: Callable[[Any], str]) -> str:
        return templates.fill(source, self.scope, lambda value: write(self._inert(value)))

    def _marked(self, source: str, put_in: Callable[[str, Sequence[Any]], str]) -> str:
        """For where a value's quoting depends on the text around it."""
        values: list[Any] = []

        def set_aside(value: object) -> str:
            values.append(value)
            return MARK

        outline = self._fill(source, set_aside)
        if outline.count(MARK) != len(values):
            raise ValueError("this template cannot contain a NUL character")
        return put_in(outline, values)

    def _inert(self, value: Any) -> Any:
        if self.is_read_again and _OPENS_A_TEMPLATE.search(text := as_text(value)):
            raise ValueError(f"the job would read {text[:40]!r} as a template")
        return value


def _is_one_expression(source: str) -> bool:
    return source.startswith("{{") and source.find("}}") == len(source) - 2


def _staying_below(value: object) -> str:
    text = as_text(value)
    if ".." in re.split(r"[/\\]", text):
        raise ValueError(f"{text[:40]!r} would lead out of the folder that the step names")
    return text
