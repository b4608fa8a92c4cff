"""Reads the "*** Begin Patch" envelope and unified diffs into one form."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tools.contract import ToolError
from tools.fs.text import bare, split_lines

MAX_PATH = 4096
_HUNK = re.compile(r"@@+ -(\d{1,12})(?:,(\d{1,12}))? \+\d+(?:,(\d{1,12}))? @@")
_SECTION = re.compile(r"\*\*\* (Add|Update|Delete) File:(.+)")
_HUNK_START = re.compile(r"@@+(\s|-\d|$)")
# What diff, Git and Subversion write between the hunks of one file and the header of the next.
_BETWEEN_FILES = re.compile(r"diff -|Index: |Only in |Binary files |(commit|From) [\da-f]{40}")
_STRUCTURE = re.compile(r"\s*\*\*\* (Begin Patch|(Add|Update|Delete) File:|Move to:)")
_EMPTY_FILE_DELETED = re.compile(r"index e69de29\w*\.\.0+")
_FORMATS = (
    "Send a unified diff (--- a/FILE, +++ b/FILE, @@), or *** Begin Patch, "
    "*** Update File: FILE, @@, lines that start with a space, - or +, and *** End Patch."
)


@dataclass
class Hunk:
    lines: list[tuple[str, str]] = field(default_factory=list)
    """Each a sign (space, - or +) and a text."""
    anchors: list[str] = field(default_factory=list)
    """Lines that come somewhere before it, such as the head of its function."""
    line: int | None = None
    """How many lines come before it, if the patch says."""
    at_end: bool = False
    last_newline: bool | None = None
    """Whether the file must end with a line break, if the patch says."""

    @property
    def old(self) -> list[str]:
        return [text for sign, text in self.lines if sign != "+"]


@dataclass
class FilePatch:
    source: str | None
    """None for a new file."""
    target: str | None
    """None to delete it."""
    hunks: list[Hunk] = field(default_factory=list)
    executable: bool | None = None

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.source, self.target) if path]


def parse_patch(text: str) -> list[FilePatch]:
    lines = [bare(line) for line in split_lines(text.removeprefix("\ufeff"))]
    # Models wrap a patch in a code fence, and editors leave empty lines after it.
    while lines and (not lines[-1] or lines[-1].startswith("```")):
        lines.pop()
    opening = next((at for at, line in enumerate(lines) if line.strip() == "*** Begin Patch"), None)
    is_diff = any(line.startswith(("--- ", "diff --git ")) for line in lines[:opening])
    patches = _Diff(lines).read() if is_diff or opening is None else _envelopes(lines)
    if not patches:
        raise ToolError(f"The patch names no file. {_FORMATS}")
    if any(len(path) > MAX_PATH for patch in patches for path in patch.paths):
        raise ToolError(f"A file name in the patch is over {MAX_PATH:,} characters long.")
    return patches


def _bad_line(number: int, line: str, advice: str) -> ToolError:
    return ToolError(f"Line {number} of the patch is {line[:80]!r}. {advice} Nothing was changed.")


def _envelopes(lines: list[str]) -> list[FilePatch]:
    """Talk may stand around them, but nothing that was meant to change a file."""
    patches: list[FilePatch] = []
    rest = enumerate(lines, 1)
    for number, line in rest:
        if line.strip() == "*** Begin Patch":
            patches += _envelope(rest)
        elif _STRUCTURE.match(line) or line.startswith(("@@", "+", "diff --git ")):
            raise _bad_line(number, line, "It is outside *** Begin Patch and *** End Patch.")
    return patches


def _envelope(lines: Iterator[tuple[int, str]]) -> list[FilePatch]:
    patches: list[FilePatch] = []
    blanks = 0
    for number, line in lines:
        patch = patches[-1] if patches else None
        if not line:
            blanks += 1  # Context that lost its space, unless a header follows.
            continue
        if line.rstrip() == "*** End Patch":
            return patches
        if section := _SECTION.fullmatch(line):
            kind, path = section[1], section[2].strip(" ")
            if not path:
                raise _bad_line(number, line, "It names no file.")
            patches.append(
                FilePatch(path if kind != "Add" else None, path if kind != "Delete" else None)
            )
        elif patch is None or patch.target is None:
            raise _bad_line(number, line, "Expected *** Add File:, Update File: or Delete File:.")
        elif line.startswith("*** Move to:") and patch.source:
            patch.target = line.removeprefix("*** Move to:").strip() or patch.source
        elif line.rstrip() == "*** End of File" and patch.hunks:
            patch.hunks[-1].at_end = True
        elif line.startswith("@@") and patch.source:
            if not patch.hunks or patch.hunks[-1].lines:
                patch.hunks.append(Hunk())
            if numbered := _HUNK.match(line):
                patch.hunks[-1].line = _lines_before(numbered)
            elif anchor := line.removeprefix("@@").removesuffix("@@").strip():
                patch.hunks[-1].anchors.append(anchor)
        elif line[0] in (" -+" if patch.source else "+"):
            patch.hunks = patch.hunks or [Hunk()]
            patch.hunks[-1].lines += [(" " if patch.source else "+", "")] * blanks
            patch.hunks[-1].lines.append((line[0], line[1:]))
        else:
            signs = "a space, - or +" if patch.source else "+"
            raise _bad_line(number, line, f"Each line here must start with {signs}.")
        blanks = 0
    raise ToolError("The patch has no *** End Patch and may be cut off, so nothing was changed.")


def _lines_before(header: re.Match[str]) -> int:
    return int(header[1]) if header[2] == "0" else max(int(header[1]) - 1, 0)


class _Diff:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._at = lines, 0

    def read(self) -> list[FilePatch]:
        patches: list[FilePatch] = []
        announced: FilePatch | None = None  # By a "diff --git" line.
        in_mail = False  # From a mailed patch's signature to the next one's first file.
        while self._at < len(self._lines):
            line = self._lines[self._at]
            if self._file_starts(self._at):
                source, target = _paths(line[4:], self._lines[self._at + 1][4:])
                if announced is None:
                    # Plain diff compares two copies, such as x.orig and x; the second is meant.
                    patches.append(FilePatch(source and (target or source), target))
                else:
                    announced.source, announced.target = source, target
                announced, in_mail, self._at = None, False, self._at + 1
            elif line.startswith("diff --git "):
                halves = re.fullmatch(r'(?s)("?a/.*) ("?b/.*)|(\S+) (\S+)', line[11:])
                names = [name for name in halves.groups() if name] if halves else ["", ""]
                announced = FilePatch(*_paths(*names))
                patches.append(announced)
                in_mail = False
            elif in_mail or line == "-- ":
                in_mail = True
            elif line.startswith("@@") and patches:
                patches[-1].hunks.append(self._hunk(new_file=patches[-1].source is None))
                continue
            elif _STRUCTURE.match(line):
                raise _bad_line(self._at + 1, line, "Send either a unified diff or an envelope.")
            elif line.startswith(("GIT binary patch", "Binary files ", "copy from ")):
                raise _bad_line(self._at + 1, line, "Binary files and copies are not supported.")
            elif announced:
                self._git_header(line, announced)
            elif patches and line[:1] in ("+", "-"):
                raise _bad_line(self._at + 1, line, "It is in no hunk; start one with @@.")
            self._at += 1
        return patches

    def _git_header(self, line: str, patch: FilePatch) -> None:
        if line.startswith("new file mode"):
            patch.source = None
        elif line.startswith("deleted file mode"):
            patch.target = None
        elif _EMPTY_FILE_DELETED.fullmatch(line):
            patch.hunks.append(Hunk())  # So that the file is checked to be empty still.
        if mode := re.fullmatch(r"new (?:file )?mode (\d+)", line):
            if not mode[1].startswith("100"):
                raise _bad_line(self._at + 1, line, "Links and submodules are not supported.")
            patch.executable = mode[1] == "100755"

    def _file_starts(self, at: int) -> bool:
        starts = [line[:4] for line in self._lines[at : at + 3]]
        return starts[:2] == ["--- ", "+++ "] and "".join(starts[2:]).startswith("@@")

    def _hunk(self, *, new_file: bool) -> Hunk:
        """Models miscount, so the header's counts only settle what the lines leave open."""
        header = _HUNK.match(self._lines[self._at])
        hunk = Hunk(line=_lines_before(header) if header else None)
        old_count, new_count = (int(header[n] or 1) if header else 0 for n in (2, 3))
        old_seen = new_seen = blanks = 0
        self._at += 1
        while self._at < len(self._lines) and not self._file_starts(self._at):
            line = self._lines[self._at]
            if line == "-- " and old_seen >= old_count:
                break
            if line.startswith("\\ ") and hunk.lines:
                hunk.at_end, hunk.last_newline = True, hunk.lines[-1][0] == "-"
            elif line[:1] in ("", " ", "-", "+"):
                sign = line[:1] or " "
                hunk.lines.append((sign, line[1:]))
                old_seen, new_seen = old_seen + (sign != "+"), new_seen + (sign != "-")
                blanks = 0 if line.strip() else blanks + 1
            elif _HUNK_START.match(line) or _BETWEEN_FILES.match(line) or line == "```":
                break
            else:
                advice = "Each line of a hunk must start with a space, - or +."
                raise _bad_line(self._at + 1, line, advice)
            self._at += 1
        del hunk.lines[len(hunk.lines) - min(blanks, max(old_seen - old_count, 0)) :]
        if new_file:  # It has no context, so an empty line is one that lost its sign.
            hunk.lines = [("+", "") if each == (" ", "") else each for each in hunk.lines]
        # Missing context is harmless, but a hunk that stops short of its new lines is not.
        growth_missing = new_count - new_seen > max(old_count - old_seen, 0)
        if (
            self._lines[self._at : self._at + 1] in ([], ["```"])
            and growth_missing
            and hunk.lines[-1:]
            and hunk.lines[-1][0] != " "
        ):
            raise ToolError(
                f"The last hunk has {new_seen} of the {new_count} new lines that its @@ line "
                "counts, and may be cut off. Nothing was changed."
            )
        return hunk


def _paths(old: str, new: str) -> tuple[str | None, str | None]:
    source, target = _name(old), _name(new)
    if (source or "a/").startswith("a/") and (target or "b/").startswith("b/"):
        source, target = source and source[2:], target and target[2:]
    if "" in (source, target) or not (source or target):
        raise ToolError(f"A file header in the patch has no name. {_FORMATS}")
    return source, target


def _name(header: str) -> str | None:
    name = header.partition("\t")[0].strip()
    if re.fullmatch(r'"([^"\\]|\\[0-3][0-7]{2}|\\["\\t])*+"', name):
        # Git writes other scripts as octal bytes.
        raw = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1")
        name = raw.decode(errors="replace")
    return None if name == "/dev/null" else name
