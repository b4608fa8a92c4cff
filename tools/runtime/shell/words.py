"""Shell words, and the arguments that they become."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

# Quoted special characters move to a private plane, so that plain string operations skip them.
_SPECIAL = "*?[]{},~"
_HIDE = {ord(char): 0xF0000 + ord(char) for char in _SPECIAL}
_SHOW = {hidden: plain for plain, hidden in _HIDE.items()}
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_RANGE = re.compile(r"\{(\d{1,4})\.\.(\d{1,4})\}")
MAX_ALTERNATIVES = 200

Arg = str | None
"""None stands for any number of arguments that are known only once the line runs."""


class ApproximateWord(str):
    """Good enough to judge as a file's name, but not as a program, a script or a subcommand."""


class Matched(ApproximateWord):
    """From a pattern. The shell may match fewer names, and in another order."""


class Found(ApproximateWord):
    """Stands for every path that `find` reaches from this one."""


@dataclass(frozen=True)
class Variable:
    name: str
    quoted: bool


class Location(Variable):
    """The output of `which PROGRAM`, under that name."""


@dataclass(frozen=True)
class Word:
    source: str
    parts: tuple[str | Variable | None, ...]


def quote(text: str) -> str:
    return text.translate(_HIDE)


def unquote(text: str) -> str:
    return text.translate(_SHOW)


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "]" in text.partition("[")[2]


def as_fnmatch(component: str) -> str:
    """Matches at least what the shell would. Shells differ on brackets, so those become `*`."""
    first, last = component.find("["), component.rfind("]")
    wide = f"{component[:first]}*{component[last + 1 :]}" if 0 <= first < last else component
    return "".join(f"[{unquote(char)}]" if unquote(char) in "*?[" and char not in "*?" else
                   unquote(char) for char in wide)  # fmt: skip


def expand(
    word: Word, variables: Mapping[str, str], glob: Callable[[str], list[str] | None]
) -> list[Arg]:
    text = ""
    for part in word.parts:
        if isinstance(part, Variable):
            value = variables.get(part.name)
            if value is None or not (part.quoted or re.fullmatch(r"[^\s*?\[]+", value)):
                return [None]
            text += quote(value)
        elif part is None:
            return [None]
        else:
            text += part
    alternatives = _alternatives(text)
    if alternatives is None:
        return [None]
    args: list[Arg] = []
    for each in alternatives:
        if each.startswith("~"):
            if each.partition("/")[0] != "~" or "HOME" not in variables:
                return [None]
            each = quote(variables["HOME"]) + each[1:]
        matches = glob(each) if is_pattern(each) else []
        # A file named "--output=x" would turn into an option.
        if matches is None or any(match.startswith("-") for match in matches):
            return [None]
        uncertain = len(alternatives) > 1 and not each.startswith("-")
        args += (
            map(Matched, matches) if matches else [(Matched if uncertain else str)(unquote(each))]
        )
    return args


def _alternatives(text: str) -> list[str] | None:
    done, waiting = [], [text]
    while waiting:
        each = waiting.pop()
        if re.search(r"\{[^{}]*\{|\}[^{}]*\}", each) and ("," in each or ".." in each):
            return None  # Nested braces.
        if found := _BRACES.search(each):
            options = found[1].split(",")
        elif (found := _RANGE.search(each)) and not re.search(r"\b0\d", found[0]):
            low, high = sorted(map(int, found.groups()))
            options = [str(number) for number in range(low, high + 1)]
        elif "}" in each.partition("{")[2].partition("..")[2]:
            return None
        else:
            done.append(each)
            continue
        waiting += [each[: found.start()] + o + each[found.end() :] for o in reversed(options)]
        if len(done) + len(waiting) > MAX_ALTERNATIVES:
            return None
    return done if all(done) or len(done) == 1 else None
