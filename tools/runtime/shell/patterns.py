"""The patterns of tools.exec.allowlist and tools.exec.denylist."""

import shlex
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from tools.runtime.shell.words import ApproximateWord, Arg

# Other spellings of short options, for the programs that denylists usually name.
_SPELLINGS = {
    "rm": {"-R": "r", "--recursive": "r", "--force": "f", "--dir": "d"},
    "cp": {"-R": "r", "--recursive": "r", "--force": "f"},
    "mv": {"--force": "f"},
    "git": {"--force": "f", "--delete": "d", "-D": "df"},
    **{program: {"--recursive": "R"} for program in ("chmod", "chown", "chgrp")},
    **{program: {"--force": "f", "--all": "a"} for program in ("docker", "podman")},
}


def pattern_words(pattern: str) -> list[str]:
    """Raises ValueError for a pattern that could never match a command."""
    lexer = shlex.shlex(pattern, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    words = list(lexer)
    if not words:
        raise ValueError("it is empty")
    if joiner := next((word for word in words if word in ("|", "&&", "||", ";", ">")), None):
        raise ValueError(f"a pattern is for one command, so it cannot hold {joiner}")
    return words


def allows(pattern: str, command: Sequence[Arg]) -> bool:
    """Word for word. A last `*`, or a program's name alone, accepts any further words."""
    words = pattern_words(pattern)
    open_ended = len(words) == 1 or words[-1] == "*"
    if len(words) > 1 and open_ended:
        words.pop()
    if len(command) < len(words) or (len(command) > len(words) and not open_ended):
        return False
    return all(map(_fits, command, words))


def _fits(arg: Arg, word: str) -> bool:
    if arg is None or (isinstance(arg, ApproximateWord) and "*" not in word):
        return False
    # "scripts/*" must not reach "scripts/../../anything".
    return fnmatchcase(arg, word) and (".." in word or ".." not in arg.split("/"))


def denies(pattern: str, command: Sequence[Arg]) -> bool:
    """Looser than `allows`: other words may come between, and options in any order or spelling."""
    program, *words = pattern_words(pattern)
    if command[0] is None:
        return False
    name, wanted = (PurePosixPath(path).name.lower() for path in (command[0], program))
    if not fnmatchcase(name, wanted):
        return False
    args = [arg for arg in command[1:] if arg is not None]
    spellings = _SPELLINGS.get(name, {})
    letters = {letter for arg in args for letter in _letters(arg, spellings)}
    rest = iter(args)
    for word in words:
        if _is_cluster(word) or word in spellings:
            found = letters.issuperset(_letters(word, spellings))
        else:
            among = args if word.startswith("--") else rest
            found = word == "*" or any(fnmatchcase(arg, word) for arg in among)
        if not found:
            return False
    return True


def _letters(word: str, spellings: Mapping[str, str]) -> str:
    """The short options that a word stands for. A long one may be abbreviated."""
    if _is_cluster(word):
        return "".join(spellings.get(f"-{letter}", letter) for letter in word[1:])
    meant = (short for long, short in spellings.items() if long.startswith(word))
    return "".join(meant) if len(word) > 2 else ""


def _is_cluster(word: str) -> bool:
    return word.startswith("-") and word[1:].isalnum()
