"""Programs whose job is to run another command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from tools.fs.approval_reasons import Reason, ReasonKind
from tools.runtime.shell.file_readers import find_roots
from tools.runtime.shell.options import Unsafe, split
from tools.runtime.shell.words import ApproximateWord, Arg, Found

POSIX_SHELLS = frozenset({"sh", "bash", "dash", "ash"})
_SHELLS = POSIX_SHELLS | {"zsh", "ksh", "fish", "su"}
_PREFIXES = {
    "command": "-p",
    "builtin": "",
    "exec": "",
    "time": "-p",
    "nice": "-0123456789 -n=",
    "ionice": "-cn=",
    "stdbuf": "-ioe=",
    "timeout": "-v -ks= --foreground --preserve-status --signal= --kill-after=",
    "env": "",
    "xargs": "-0rt -nPLId= --null --no-run-if-empty --max-args=",
    "nohup": "",
    "setsid": "-fw",
    "busybox": "",
    "watch": "-dt -n=",
    "sudo": "-EHnSbik -ug= --user= --preserve-env",
    "doas": "-n -u=",
    "pkexec": "--user=",
}
_OTHER_USER = {"sudo", "doas", "pkexec", "su"}
_NEVER_PLAIN = {"nohup", "setsid", "busybox", "watch", "builtin"}


@dataclass
class Wrapped:
    commands: list[list[Arg]] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    assignments: list[tuple[str, str]] = field(default_factory=list)
    own_args: list[Arg] | None = None
    """What is left for the wrapper itself to be judged on."""
    reason: Reason | None = None
    """Why the wrapper asks, whatever it runs."""


def unwrap(program: str, args: Sequence[Arg], piped: Sequence[Arg]) -> Wrapped | None:
    """None if it runs no other command. `piped` is what xargs would get from its input."""
    if program == "find":
        return _find(args)
    known = list(takewhile(lambda arg: arg is not None, args))
    words, unknown = [arg for arg in known if arg is not None], list(args[len(known) :])
    if program == "eval":
        return Wrapped(scripts=[" ".join(words)], reason=ReasonKind.UNCLEAR.of("eval"))
    if program in _SHELLS:
        return _shell(program, words, complete=not unknown)
    if program not in _PREFIXES or (program == "command" and words[:1] in (["-v"], ["-V"])):
        return None
    wrapped = Wrapped()
    if program in _OTHER_USER:
        wrapped.reason = ReasonKind.OTHER_USER.of(program)
    elif program in _NEVER_PLAIN:
        wrapped.reason = ReasonKind.NOT_READ_ONLY.of(program)
    try:
        found = split(program, words, _PREFIXES[program], in_order=True)
    except Unsafe as unsafe:
        # Where the command starts is unknown, so the denylist gets to see each possibility.
        starts = [list(args[at:]) for at in range(min(len(args), 8))]
        return Wrapped(starts, reason=wrapped.reason or unsafe.reason)
    inner = found.operands[1:] if program == "timeout" else found.operands
    while program in ("env", "sudo", "time") and inner and "=" in inner[0]:
        name, _, value = inner.pop(0).partition("=")
        wrapped.assignments.append((name, value))
    command: list[Arg] = [*inner, *unknown]
    if program == "xargs":
        command = command or ["echo"]
        if marks := found.values("-I"):
            command = [None if arg is None or marks[-1] in arg else arg for arg in command]
        else:
            wrapped.commands.append(command)  # It runs once even if its input is empty.
            command = [*command, *([None] if found.has("-d") else piped)]
    elif program == "watch":
        wrapped.scripts.append(" ".join(inner))
    elif program == "env" and not command:
        command = ["printenv"]
    wrapped.commands += [command] if command else []
    return wrapped


def _shell(program: str, args: list[str], *, complete: bool) -> Wrapped | None:
    flag = next((at for at, arg in enumerate(args) if re.fullmatch(r"-[a-z]*c[a-z]*", arg)), None)
    if flag is None or flag + 1 == len(args):
        return None
    scripts = [arg for arg in args[flag + 1 :] if not arg.startswith("-")][:1]
    if program in _OTHER_USER:
        return Wrapped(scripts=scripts, reason=ReasonKind.OTHER_USER.of(program))
    if program not in POSIX_SHELLS:
        return Wrapped(scripts=scripts, reason=ReasonKind.OTHER_SHELL.of(program))
    plain = complete and len(args) == 2 and re.fullmatch(r"-[leux]*c", args[0]) and scripts
    if not plain or isinstance(args[1], ApproximateWord) or args[1].startswith("+"):
        return Wrapped(scripts=scripts, reason=ReasonKind.UNCLEAR.of(" ".join([program, *args])))
    return Wrapped(scripts=scripts)


def _find(args: Sequence[Arg]) -> Wrapped | None:
    own: list[Arg] = []
    wrapped, rest = Wrapped(own_args=own), iter(args)
    roots = find_roots([arg or "" for arg in args]) or ["."]
    for arg in rest:
        if arg not in ("-exec", "-execdir", "-ok", "-okdir"):
            own.append(arg)
            continue
        if arg != "-exec":
            wrapped.reason = ReasonKind.OPTION.of(f"find {arg}")
        # Standing in for the action, this is Unsafe wherever "-exec" was only a test's value.
        own += ["-name", "action"]
        command: list[Arg] = []
        for word in rest:
            if word == ";" or (word == "+" and command and isinstance(command[-1], Found)):
                break
            if word is None:
                wrapped.reason = ReasonKind.UNCLEAR.of("find -exec")
            if word == "{}":
                command += map(Found, roots)
            else:
                command.append(None if word is None or "{}" in word else word)
        wrapped.commands.append(command or [None])
    return wrapped if wrapped.commands else None
