"""Finds the project's regular expressions, and writes for each the texts that try it hardest."""

import ast
import importlib
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from re import _parser

ROOT = Path(__file__).parents[2]
_SCANS = {"search", "sub", "subn", "findall", "finditer", "split"}
_METHODS = {"match", "fullmatch", *_SCANS}
_CANDIDATES = "a 1A\n_.-/*\"'`<[{(\\:=,@#\t中！"


@dataclass(frozen=True)
class Use:
    file: str
    name: str
    pattern: re.Pattern
    method: str

    def run(self, text):
        text = text.encode() if isinstance(self.pattern.pattern, bytes) else text
        if self.method in _SCANS - {"search"}:
            return self.pattern.sub(text[:0], text)
        return getattr(self.pattern, self.method)(text)


def uses():
    """Every pattern that a module holds or writes out, but not those built from a variable."""
    for package in ("hub", "tools", "node_client"):
        for path in sorted((ROOT / package).rglob("*.py")):
            source = path.read_text(encoding="utf-8")
            if re.search(r"^import re$", source, re.M):
                yield from dict.fromkeys(_uses_in(path.relative_to(ROOT), source))


def _uses_in(path, source):
    names = vars(importlib.import_module(".".join(path.with_suffix("").parts)))

    held = {each: name for name, each in names.items() if isinstance(each, re.Pattern)}

    def value(node):
        return eval(compile(ast.Expression(node), str(path), "eval"), dict(names))

    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Attribute(ast.Name("re"), method), args=[first, *rest]) if (
                method in _METHODS or method == "compile"
            ):
                given = [*rest, *(keyword.value for keyword in node.keywords)]
                flags = [each for each in given if re.match(r"re\.[A-Z]", ast.unparse(each))]
                if isinstance(first, ast.Subscript):  # One of a table of patterns.
                    for key, each in value(first.value).items():
                        yield Use(path.as_posix(), key, re.compile(each), method)
                with suppress(NameError):
                    pattern = re.compile(value(first), *map(value, flags))
                    name = held.get(pattern)
                    called = set(re.findall(rf"\b{name}\.(\w+)\(", source)) & _METHODS
                    for each in sorted(called or {"search"}) if method == "compile" else [method]:
                        yield Use(path.as_posix(), name or ast.unparse(first), pattern, each)


def attacks(pattern):
    """Pairs of a start and a piece to repeat, which reach each repetition and then fill it."""
    found = {}
    for start, piece in _repetitions(_parser.parse(pattern.pattern, pattern.flags), ""):
        found |= dict.fromkeys([(start, piece), ("", start + piece), ("", start)])
        found |= dict.fromkeys([(start, start + piece), (start + "a", piece), (start, piece + " ")])
    return [(start, piece) for start, piece in found if piece]


def _repetitions(nodes, before):
    for operation, argument in nodes:
        kind = str(operation)
        if kind.endswith("_REPEAT") and argument[1] > 1:
            pieces = _samples(argument[2])
            # Where one round can swallow the next, the ways to match double with each pair.
            longer = [piece for piece in pieces if len(piece) > 1][:4]
            pieces += [f"{one.rstrip()}{other} " for one, other in permutations(longer, 2)]
            yield from ((before, piece) for piece in pieces)
        for inner in _inner(kind, argument):
            yield from _repetitions(inner, before)
        before += _samples([(operation, argument)])[0]


def _inner(kind, argument):
    if kind == "BRANCH":
        return argument[1]
    if kind == "ATOMIC_GROUP":
        return [argument]
    has_body = kind.endswith("_REPEAT") or kind in ("SUBPATTERN", "ASSERT", "ASSERT_NOT")
    return [argument[-1]] if has_body else []


def _samples(nodes):
    """A few texts that `nodes` match."""
    choices = [_choices(str(operation), argument) or [""] for operation, argument in nodes]
    count = min(max(map(len, choices), default=1), 6)
    return ["".join(each[n % len(each)] for each in choices) for n in range(count)]


def _choices(kind, argument):
    if kind == "LITERAL":
        return [chr(argument)]
    if kind in ("ANY", "NOT_LITERAL"):
        return ["a", " "]
    if kind == "IN":
        own = [chr(value) for name, value in argument if str(name) == "LITERAL"]
        own += [chr(value[0]) for name, value in argument if str(name) == "RANGE"]
        return [char for char in dict.fromkeys([*_CANDIDATES, *own]) if _is_in(char, argument)]
    if kind.endswith("_REPEAT"):
        filled = [sample * max(argument[0], 1) for sample in _samples(argument[2])]
        return filled if argument[0] else ["", *filled]
    if kind.startswith("ASSERT"):
        return []
    return [sample for inner in _inner(kind, argument) for sample in _samples(inner)[:2]]


def _is_in(char, members):
    def holds(name, value):
        if name == "CATEGORY":
            letter = str(value).rpartition("_")[2][0]
            return bool(re.match("\\" + (letter if "NOT" in str(value) else letter.lower()), char))
        return value[0] <= ord(char) <= value[1] if name == "RANGE" else value == ord(char)

    negated = str(members[0][0]) == "NEGATE"
    return negated != any(holds(str(name), value) for name, value in members[negated:])
