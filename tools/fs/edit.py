"""The edit tool: replaces exact text, and leaves every other byte as it was."""

import re
from difflib import SequenceMatcher
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import AliasChoices, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from tools.caller import Call
from tools.contract import Ask, Params, Result, ToolError, tool
from tools.fs import disk
from tools.fs.path_rules import PathRules
from tools.fs.read import AtPath
from tools.fs.text import NEWLINE, TextFile, bare, nearest, split_lines
from tools.short_form import Argument, ShortForm

_OLD = AliasChoices("oldText", "old_text", "old_string", "oldString")
_NEW = AliasChoices("newText", "new_text", "new_string", "newString")


class Replacement(Params):
    old_text: str = Field(validation_alias=_OLD)
    new_text: str = Field(validation_alias=_NEW)


class Edit(AtPath):
    # A model is shown the one plain way to call it.
    model_config = ConfigDict(json_schema_extra={"required": ["path", "oldText", "newText"]})
    also_takes = ("edits",)

    old_text: str | None = Field(None, validation_alias=_OLD)
    new_text: str | None = Field(None, validation_alias=_NEW)
    replace_all: bool = False
    edits: SkipJsonSchema[list[Replacement]] = Field(default_factory=list, max_length=500)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.old_text is None) != (self.new_text is None) or not self.pairs:
            raise ValueError("give oldText and newText; an empty newText deletes")
        if not all(old for old, _ in self.pairs):
            raise ValueError("oldText is empty; to make a file, use write")
        return self

    @property
    def pairs(self) -> list[tuple[str, str]]:
        listed = [(each.old_text, each.new_text) for each in self.edits]
        flat = [] if self.old_text is None else [(self.old_text, self.new_text or "")]
        return listed + flat


class _Span(NamedTuple):
    start: int
    end: int
    new: str


@tool(group="fs")
async def edit(args: Edit, call: Call, rules: PathRules) -> Result:
    """Replace oldText, which must match exactly and once, with newText in a file."""
    path = rules.locate(args.path, call, write=True)
    await disk.reading(args.path, lambda: disk.suggest_if_missing(path, args.path, call.workspace))
    return await disk.changing(args.path, lambda: _edit(path, args))


@edit.guard
async def _(args: Edit, call: Call, rules: PathRules) -> Ask | None:
    change = "\n".join(f"- {old}\n+ {new}" for old, new in args.pairs)
    return rules.ask_to_change([args.path], call, change)


def _edit(path: Path, args: Edit) -> Result:
    file = TextFile.decode(disk.read_bytes(path), args.path)
    spans = sorted(span for old, new in args.pairs for span in _find(file.text, old, new, args))
    for left, right in pairwise(spans):
        if left.end > right.start:
            line = _line_at(file.text, right.start)
            raise ToolError(f"Two edits overlap at line {line}. Join them; nothing was changed.")
    pieces, position, usual = [], 0, file.newline
    for start, end, new in spans:
        ending = NEWLINE.search(file.text, start) if NEWLINE.search(new) else None
        rewritten = _rewrite(file.text[start:end], new, ending[0] if ending else usual)
        pieces += [file.text[position:start], rewritten]
        position = end
    text = "".join(pieces) + file.text[position:]
    if text == file.text:
        raise ToolError("newText is the same as oldText, so nothing was changed.")
    disk.commit({path: disk.Content(file.bytes_with(text))})
    line = _line_at(file.text, spans[0].start)
    places = f"line {line}" if len(spans) == 1 else f"{len(spans)} places, from line {line}"
    details = {"path": str(path), "replacements": len(spans), "firstChangedLine": line}
    return Result(text=f"Edited {args.path} at {places}.", details=details)


def _find(text: str, old: str, new: str, args: Edit) -> list[_Span]:
    """A line break in `old` matches any kind of line ending, and never half of one."""
    ending = r"(?>\r\n|\r|(?<!\r)\n)"
    pattern = re.compile(ending.join(map(re.escape, NEWLINE.split(old))))
    first = pattern.search(text)
    if not first:
        raise ToolError(
            f"oldText is not in {args.path}, so nothing was changed. {nearest(text, old)}"
        )
    if args.replace_all:
        return [_Span(*match.span(), new) for match in pattern.finditer(text)]
    if others := list(islice(pattern.finditer(text, first.start() + 1), 4)):
        lines = ", ".join(str(_line_at(text, match.start())) for match in [first, *others])
        raise ToolError(
            f"oldText is in {args.path} more than once (lines {lines}), so nothing was changed. "
            "Add the text around it, or set replaceAll."
        )
    return [_Span(*first.span(), new)]


def _rewrite(old: str, new: str, newline: str) -> str:
    """Lines that stay, or are replaced one for one, keep their own endings."""
    before, after = split_lines(old), split_lines(new)
    endings = [newline] * len(after)
    matcher = SequenceMatcher(None, [*map(bare, before)], [*map(bare, after)])
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for line, at in zip(before[old_start:old_end], range(new_start, new_end), strict=False):
            endings[at] = line[len(bare(line)) :] or newline
    return "".join(
        line if line == bare(line) else bare(line) + ending
        for line, ending in zip(after, endings, strict=True)
    )


def _line_at(text: str, position: int) -> int:
    return len(NEWLINE.findall(text, 0, position)) + 1


_REPLACEMENT = {
    "path": Argument(mention="whole_path"),
    "oldText": Argument(),
    "newText": Argument(),
}

edit.shorten(
    ShortForm(
        "Replace oldText with newText in a file. Read the file first.",
        _REPLACEMENT,
        cues=[
            "change|set|update|edit|fix|correct|mark|tick|cross|改|设为|设成 + @path + !改名",
            "^remove|^delete|^take|删 + @path + from|in|off|out|line|里|中",
        ],
        changes=True,
        after=["read"],
    ),
    ShortForm(
        "Replace oldText with newText in a file.",
        _REPLACEMENT,
        cues=["change|replace|swap|fix|把 + to|with|for|改成|换成|改为|替换 + @path"],
        changes=True,
    ),
)
