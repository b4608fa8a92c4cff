"""Puts event data into a shell line so that it can only ever be part of one argument."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from tools.automation.templates import MARK, as_text

_OTHER_QUOTING = re.compile(r"`|\$[({'\[]|<<|\(\(|\[\[|(?:^|[\s;&|()])#|[\\$]\0")
_RUNS_ITS_INPUT = r"""(?x)(?:^|[\s;&|(/"'])(?:
        (?:eval|ssh|su|watch|trap|let|declare|xargs|[gm]?awk|sed|cmd|powershell|pwsh|osascript)
        (?:\.exe)?["']?\s
      | (?:(?:ba|da|z|k|fi)?sh|python[\d.]*|node|perl|ruby|php)(?:\.exe)?["']?
        (?:\s+-\w*o\s+\w+|\s+-\S+)*?
        (?:\s+-\w*[cepr]\w*\b|\s+--eval|\s*$|\s*[;&|<])
    )"""
# What may stand before a program's name: keywords, variables, and programs that start another.
_NAMES_THE_PROGRAM = r"""(?x)(?:^|[;&|(\n])\s*
    (?:(?:
        [!{.] | if|then|elif|else|while|until|do|source|command|builtin|exec | \w+=\S*
      | (?:sudo|doas|env|nohup|time|timeout|nice|setsid|stdbuf
          | (?:ba|da|z)?sh|python[\d.]*|node|perl)
        (?:\s+(?:-[ugnsk]\s+\w+|-\S+|\d[\d.]*[smhd]?))*+
    )\s+)*
    [^\s;&|]*\0"""
_SECONDS_TO_CHECK = 0.1
_PLAIN_IN_EVERY_SHELL = re.compile(r"[\w .,:/@+=-]*")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def check_command(line: str) -> None:
    """Refuses a line in which quoting could not keep a value from being run."""
    if MARK not in line:
        return
    if _OTHER_QUOTING.search(line) or _holds(_RUNS_ITS_INPUT, line):
        raise ValueError(
            "this command could run the value of {{ }} as code. Give the value as a plain argument"
            ' to a program or script, or pass it in env: {NAME: "{{ ... }}"}'
        )
    if _holds(_NAMES_THE_PROGRAM, _without_quoted_text(line)):
        raise ValueError("{{ }} cannot choose the program to run; name the program in the step")


def _holds(pattern: str, line: str) -> bool:
    """These patterns can take quadratic time, and `regex`, unlike `re`, has a time limit."""
    import regex

    try:
        return bool(regex.search(pattern, line, timeout=_SECONDS_TO_CHECK))
    except TimeoutError:
        raise ValueError(
            "this command is too intricate to check. Put it in a script, or pass the value in "
            'env: {NAME: "{{ ... }}"}'
        ) from None


def fill_command(line: str, given: Sequence[object], *, on_node: bool) -> str:
    check_command(line)
    values = [as_text(value) for value in given]
    if any(MARK in value for value in values):
        raise ValueError("a command cannot contain a NUL character")
    posix = os.name == "posix" and not on_node
    remaining = iter(values)
    filled = ""
    for character, quote in _with_quoting(line):
        if character != MARK:
            filled += character
            continue
        value = next(remaining)
        starts_word = filled.rstrip("\"'")[-1:].isspace()
        is_option = starts_word and value.startswith("-") and not _NUMBER.fullmatch(value)
        if is_option and " -- " not in re.split(r"[;&|\n]", filled)[-1]:
            raise ValueError(f"{value[:40]!r} would be read as an option; put -- before it")
        if posix:
            filled += quote + shlex.quote(value) + quote
        elif _PLAIN_IN_EVERY_SHELL.fullmatch(value):
            filled += value if quote else f'"{value}"'
        else:
            raise ValueError(
                f"{value[:40]!r} cannot be quoted safely for every shell. On a node or on Windows,"
                " a value may hold letters, digits, spaces and .,:/@+=-_"
            )
    return filled


def _with_quoting(line: str) -> Iterator[tuple[str, str]]:
    """Each character, with the kind of quotation mark that is open at that point."""
    quote, escaped = "", False
    for character in line:
        yield character, quote
        if escaped:
            escaped = False
        elif character == "\\" and quote != "'":
            escaped = True
        elif character in "\"'" and quote in ("", character):
            quote = "" if quote else character


def _without_quoted_text(line: str) -> str:
    return "".join(
        "_" if quote and character != MARK else character
        for character, quote in _with_quoting(line)
    )
