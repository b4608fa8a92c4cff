"""Splits a program's arguments by a list of the options that are known to be harmless."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from tools.fs.approval_reasons import Reason, ReasonKind
from tools.runtime.shell.words import ApproximateWord


class Unsafe(Exception):
    """The command is not read-only, or cannot be shown to be."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


@dataclass
class Arguments:
    options: list[tuple[str, str]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)

    def has(self, names: str) -> bool:
        return any(name in names.split() for name, _ in self.options)

    def values(self, names: str) -> list[str]:
        return [value for name, value in self.options if name in names.split()]


@cache
def _known(spec: str) -> dict[str, bool]:
    known: dict[str, bool] = {}
    for entry in spec.split():
        name = entry.rstrip("=")
        names = [name] if name.startswith("--") else [f"-{letter}" for letter in name[1:]]
        known |= dict.fromkeys(names, entry.endswith("="))
    return known


def split(program: str, args: Sequence[str], spec: str, *, in_order: bool = False) -> Arguments:
    """`spec` is like "-abc -n= --all --lines=", where "=" marks options that take a value.

    With `in_order`, the first operand ends the options. An option that is not listed is Unsafe,
    abbreviations included, so a program's later versions cannot open a hole.
    """
    known, found, rest = _known(spec), Arguments(), list(reversed(args))

    def next_value(name: str) -> str:
        if not rest or isinstance(rest[-1], ApproximateWord):
            raise Unsafe(ReasonKind.UNCLEAR.of(f"{program} {name}"))
        return rest.pop()

    def takes_value(name: str) -> bool:
        if name not in known:
            raise Unsafe(ReasonKind.OPTION.of(f"{program} {name}"))
        return known[name]

    while rest:
        arg = rest.pop()
        if arg == "--":
            break
        if arg.startswith("--"):
            name, equals, value = arg.partition("=")
            wanted = takes_value(name) and not equals
            found.options.append((name, next_value(name) if wanted else value))
        elif arg.startswith("-") and arg != "-":
            for index, letter in enumerate(arg[1:], start=2):
                name = f"-{letter}"
                if takes_value(name):
                    found.options.append((name, arg[index:] or next_value(name)))
                    break
                found.options.append((name, ""))
        else:
            found.operands.append(arg)
            if in_order:
                break
    found.operands += reversed(rest)
    return found


def mentions(args: Sequence[str], options: str) -> str | None:
    """The first argument that could be one of `options`, in a cluster or abbreviated."""
    for arg in args:
        for option in options.split():
            if option.startswith("--"):
                name = arg.partition("=")[0]
                if len(name) > 2 and option.startswith(name):
                    return arg
            elif arg.startswith("-") and not arg.startswith("--") and option[1] in arg:
                return arg
    return None


def forbid(program: str, args: Sequence[str], options: str) -> None:
    if arg := mentions(args, options):
        raise Unsafe(ReasonKind.OPTION.of(f"{program} {arg}"))


def operands(args: Sequence[str]) -> list[str]:
    """Every argument that might be an operand, for a program whose options are not listed."""
    end = args.index("--") if "--" in args else len(args)
    return [arg for arg in args[:end] if not arg.startswith("-")] + list(args[end + 1 :])
