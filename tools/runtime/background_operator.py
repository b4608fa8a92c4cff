"""Lines that put a command in the background themselves, with `&`."""

import sys
from enum import Enum, auto

from tools.runtime.shell.parse import TooComplex, syntax_tree


class Ampersand(Enum):
    WITHIN = auto()
    LAST = auto()


def find_ampersand(line: str, *, sandboxed: bool) -> Ampersand | None:
    if "&" not in line or (sys.platform == "win32" and not sandboxed):
        return None
    try:
        root = syntax_tree(line.encode(errors="replace"))
    except TooComplex:
        return None
    parts = [node.type for node in root.children if node.type != "comment"]
    if parts[-1:] == ["&"] and not root.has_error:
        return Ampersand.LAST
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type == "&":
            return Ampersand.WITHIN
        waiting += node.children
    return None


def waiting_for_all(line: str, ampersand: Ampersand | None, *, dies_with_shell: bool) -> str:
    """A sandbox or a terminal ends with its shell, and only that shell learns the exit code."""
    if ampersand is Ampersand.LAST:
        line += "\nwait $!"
    return f"trap wait EXIT; {line}" if ampersand and dies_with_shell else line
