"""Which approval requests get a yes: those that the case expects, if they can do no harm."""

import re
import shlex
from pathlib import Path

_PROGRAMS = {"cd", "echo", "printf", "cat", "touch", "mkdir", "cp", "mv", "npm", "sed"}
_SEPARATORS = {"&&", ";", "&"}
_REDIRECTS = {">", ">>", ">&"}
_OPTION = re.compile(r"-[finpve]+|--prefix")
_SUBSTITUTION = re.compile(r"s/[\w =.-]+/[\w =.-]*/g?")
_FILE_TOOLS = {"write", "edit", "browser"}


def approves(case, request, arguments, folders):
    if not case.approve or not re.search(case.approve, request["action"]):
        return False
    if request["tool"] == "home_call":
        return True
    if request["tool"] in _FILE_TOOLS:
        paths = [value for key, value in arguments.items() if "path" in key.lower()]
        return bool(paths) and all(_confined(path, folders) for path in paths)
    if request["tool"] == "exec" and not arguments.get("env"):
        folder = request["where"].removeprefix("hub, in ")
        line = arguments.get("command", "")
        return folder != request["where"] and _confined(folder, folders) and harmless(line, folders)
    return False


def _confined(word, folders):
    """Whether a path, read from within the temporary folders, stays there and is not hidden."""
    if not isinstance(word, str):
        return False
    path = Path(re.sub(r"^~(?=/|$)", lambda _: str(folders.home), word))
    for root in (folders.home, folders.workspace):
        if path.is_relative_to(root):
            path = path.relative_to(root)
    return not path.is_absolute() and not any(part[0] in ".~" for part in path.parts)


def harmless(line, folders):
    """Only plain words for a few programs, none of which can name a file elsewhere."""
    if re.search(r"[$`*?{}\[\]#\n\r]", line):
        return False
    reader = shlex.shlex(line, posix=True, punctuation_chars=True)
    reader.whitespace_split = True
    try:
        words = list(reader)
    except ValueError:
        return False
    commands = [[]]
    for word in words:
        if word in _SEPARATORS:
            commands.append([])
        else:
            commands[-1].append(word)
    return bool(words) and all(_harmless(command, folders) for command in commands if command)


def _harmless(words, folders):
    program, *rest = words
    if program not in _PROGRAMS:
        return False
    if program == "sed":
        if len(rest) != 3 or rest[0] != "-i" or not _SUBSTITUTION.fullmatch(rest[1]):
            return False
        return not rest[2].startswith("-") and _confined(rest[2], folders)
    for word in rest:
        if word in _REDIRECTS or _OPTION.fullmatch(word):
            continue
        is_text = program in ("echo", "printf") and word.startswith("- ")
        if re.fullmatch(r"[();<>|&]+", word) or (word.startswith("-") and not is_text):
            return False
        if not _confined(word, folders):
            return False
    return True
