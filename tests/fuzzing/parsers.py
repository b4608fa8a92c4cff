"""The parsers that we wrote, each with the errors that it may raise and the pieces of its input."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from hub.core import json_input
from hub.core.agent import reasoning, reply_text, text_tool_calls
from hub.core.agent.tool_call_repair import calls_in
from hub.core.config import loading, secrets
from hub.core.errors import ConfigError
from hub.core.providers.request import Answer, TokenUsage
from hub.features.channels.markup import dialects
from hub.features.control_page.markdown import to_tree
from hub.features.memory import chunking, tokenizer
from node_client.json_values import ValueCounter
from tools.automation import html_quoting, shell_quoting, spoken_time, templates, time_phrases
from tools.contract import ToolError
from tools.fs.patch_formats import parse_patch
from tools.runtime import output
from tools.runtime.shell import parse as shell
from tools.ui.canvas.content import as_html
from tools.utterance import Utterance


@dataclass(frozen=True)
class Parser:
    read: Callable
    pieces: list
    starts: tuple = ("",)
    errors: tuple = ()
    longest: int = 20_000
    """The longest text that it is timed with."""

    def run(self, text):
        with suppress(*self.errors):
            self.read(text)


class _ShortDiscord(dialects.Discord):
    limit = 300  # So that the shorter text, too, has to be split.


def _reply(text):
    unfinished = reasoning.read(text, whole=False).text
    reply_text.before_silence(text_tool_calls.before_any(unfinished))
    reply_text.for_person(calls_in(Answer(text, (), (), False, TokenUsage(0, 0)), {"read"})[0])


def _message(text):
    return Utterance(text).clauses, time_phrases.times_in(text)


def _note(text):
    list(chunking.passages(text.split("\n")))
    return tokenizer.indexable(text), tokenizer.searches(text)


def _filled(fill):
    return lambda text: fill(text + "\0", ["it's"] * (text.count("\0") + 1))


_MARKDOWN = [
    *"*_`[]<\\&\n ",
    *("**", "__a", "a__ ", "a*b* ", "![", "](", "](a)", "> ", "- ", "\n- a", "\n> a\nb", "```\n"),
    *("|a", "\n|", "\n|-", "://", "http://a", ".", ")", "**中", "🇩", "\u0301", "\\a ", "<a ", "~~"),
]
_MARKDOWN_STARTS = ("", "http://a", "|a|b|\n|-|-|")
_REPLY = [
    *'`"{[ \na',
    *(
        "<think>",
        "</think>",
        "<final>",
        "[Situation:\n",
        "```\n",
        "``a",
        "NO_REPLY ",
        "<tool_call>",
    ),
    *('{"name":"read","arguments":{}}', "<function=a>", "<parameter=a>", "<escape>", "a(", ". "),
]
_PATCH = [
    *' \n"@1',
    *("\n+a", "\n-a", "\n@@", "\n@@ -1 +1 @@", "\n--- a\n+++ b", "\ndiff --git a/a b/a", " b/"),
    *("\n*** Update File: a", "\n*** End Patch", "\\377", "\n\\ No newline", "\n```"),
]
_TIME = [
    "at ",
    "1",
    "1 ",
    "monday ",
    "every ",
    "in ",
    "minutes ",
    "一",
    "点",
    "半",
    "and ",
    ":",
    " ",
]
_SHELL = [*"(\n ;'\"`{[\\a", "$(", "a=", "sh -o ", "sudo ", "a|", "a&&", "<<a\n", "${"]
_JSON = [*'[]{}",: 1\\', '"a":', "\\ud800", "/*", "//", "\n", "'"]

PARSERS = {
    "reply": Parser(
        _reply, _REPLY, ("", "<tool_call>", '<tool_call>{"name":"', "<tool_call>call:a{")
    ),
    "Telegram": Parser(dialects.Telegram().split, _MARKDOWN, _MARKDOWN_STARTS, longest=6000),
    "Discord": Parser(_ShortDiscord().split, _MARKDOWN, longest=6000),
    "page's Markdown": Parser(to_tree, _MARKDOWN, longest=6000),
    "canvas": Parser(lambda text: as_html(text, None), _MARKDOWN, ("a",), (ToolError,), 6000),
    "patch": Parser(
        parse_patch,
        _PATCH,
        ("*** Begin Patch\n*** Add File: a", "--- a\n+++ a\n@@ -", "diff --git "),
        (ToolError,),
    ),
    "template": Parser(
        lambda text: templates.fill(text + " }}", {"payload": "a b"}),
        [*"([ '1", "|title", "~payload", "+1", "[0]", ".a", "[1:]", "}}{{ 1", "{%", " in payload"],
        ("{{ payload",),
        (ValueError,),
        4000,
    ),
    "message": Parser(_message, [*_TIME, *'["“/.', "a.", "please "]),
    "time": Parser(
        lambda text: spoken_time.understand(text, datetime(2026, 1, 5, tzinfo=UTC)),
        _TIME,
        errors=(ValueError,),
    ),
    "shell line": Parser(shell.parse, _SHELL, ("a ",), (shell.TooComplex,), 8000),
    "step's command": Parser(
        _filled(lambda line, values: shell_quoting.fill_command(line, values, on_node=False)),
        [*_SHELL, "\0"],
        errors=(ValueError,),
    ),
    "step's page": Parser(
        _filled(html_quoting.fill_page),
        ["<script", "<script>", "/*a", "'", "\0"],
        errors=(ValueError,),
    ),
    "command's output": Parser(output.plain, ["\x1b", "\x1b[", "\x1b]", "0", " ", "\r", "\n"]),
    "secrets": Parser(
        lambda text: secrets.mask(text, ["secret"]),
        ["curl ", "token=", '"', "://", "a:", " ", "-u", "Bearer ", "login ", "\n", "mysql "],
    ),
    "note": Parser(_note, ["# a\n", "- a\n", "```\n", "中", "a ", "A", "\n", " ", '"']),
    "JSON": Parser(lambda text: json_input.json_or_text(text.encode()), _JSON),
    "request": Parser(lambda text: ValueCounter().feed(text.encode()), _JSON),
    "config": Parser(
        lambda text: loading.parse(text, Path()), _JSON, ("{a:",), (ConfigError,), 2000
    ),
}
