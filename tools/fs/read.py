"""The read tool: text by the page, folders and pictures."""

import io
import re
from pathlib import Path

from pydantic import AliasChoices, Field
from pydantic.json_schema import SkipJsonSchema

from tools.caller import Call
from tools.contract import Params, Result, SecretOutput, ToolError, Verdict, tool
from tools.fs import disk
from tools.fs.credentials import named_like_a_key_file
from tools.fs.paging import MAX_LINES, page
from tools.fs.path_rules import PathRules
from tools.fs.text import encoding_of
from tools.protocols import Media
from tools.short_form import Argument, ShortForm

_PICTURES = {
    rb"\xff\xd8\xff": "image/jpeg",
    rb"\x89PNG\r\n": "image/png",
    rb"GIF8[79]a": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}


class AtPath(Params):
    path: str = Field(validation_alias=AliasChoices("path", "file_path", "filePath", "file"))


class Read(AtPath):
    also_takes = ("column",)

    offset: int = Field(1, ge=0, description="First line, from 1")
    limit: int = Field(MAX_LINES, ge=1)
    column: SkipJsonSchema[int] = Field(0, ge=0)


@tool(group="fs")
async def read(args: Read, call: Call, rules: PathRules, media: Media) -> Result:
    """Read a text file by lines, view an image or list a folder. Paths start at the workspace."""
    path = rules.locate(args.path, call, write=False)
    found = await disk.reading(args.path, lambda: _open(path, args, call))
    if isinstance(found, Result):
        return found
    # A copy, since the file may change while the conversation still shows the picture.
    data, mime = found
    picture = await media.save(data, mime, path.name)
    text = f"{args.path} is a picture ({mime}, {len(data):,} bytes)."
    return Result(text=text, files=(picture,), details={"path": str(path)})


@read.guard
async def _(args: Read, call: Call, rules: PathRules, media: Media) -> Verdict:
    judged = rules.judge(args.path, call, write=False)
    # A workspace's own .env is free to read.
    return judged.ask or (SecretOutput() if named_like_a_key_file(judged.path) else None)


def _open(path: Path, args: Read, call: Call) -> Result | tuple[bytes, str]:
    disk.suggest_if_missing(path, args.path, call.workspace)
    first = max(args.offset, 1)
    if path.is_dir():
        names = "".join(f"{name}\n" for name in disk.list_folder(path))
        listing = io.StringIO(names.encode(errors="replace").decode())
        shown = page(listing, first, args.limit).shown()
        return Result(text=shown or "[The folder is empty.]", details={"path": str(path)})
    with disk.open_file(path) as file:
        start = file.read(4096)
        for signature, mime in _PICTURES.items():
            if re.match(signature, start):
                return disk.read_bytes(path), mime
        mark, encoding = encoding_of(start)
        if start.startswith(b"%PDF-") or (b"\0" in start and not mark):
            raise ToolError(f"{args.path} is binary, not text or a picture. Convert it with exec.")
        file.seek(len(mark))
        found = page(io.TextIOWrapper(file, encoding, "replace"), first, args.limit, args.column)
    text = found.shown() or "[The file is empty.]"
    if "\ufffd" in found.text:
        text += (
            f"\n[\ufffd marks bytes that are not {encoding.upper()}; iconv can convert the file.]"
        )
    details = {"path": str(path), "lastLine": found.last, "nextOffset": found.next_offset}
    return Result(text=text, details=details)


read.shorten(
    ShortForm(
        "Read a file, or list a folder.",
        {"path": Argument(mention="whole_path")},
        cues=["@path"],
        hints=["file|folder|directory|workspace|文件|目录"],
    )
)
