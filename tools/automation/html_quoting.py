"""Puts event data into JavaScript or a canvas so that it can only be a value or visible text."""

import html
import json
import re
from collections.abc import Sequence

from tools.automation.templates import MARK, as_text

_MOST_READ = 5_000_000
_SIGNS = re.compile(r"[^\w ]")
_ENDS_OTHER_QUOTING = re.compile(r"['`$<*]")


def fill_script(outline: str, values: Sequence[object]) -> str:
    written, *rest = outline.split(MARK)
    _check_size(outline, values)
    for value, following in zip(values, rest, strict=True):
        written += _in_script(value, written) + following
    return written


def fill_page(outline: str, values: Sequence[object]) -> str:
    """A canvas is HTML, SVG or Markdown, which all read entities; or a chart in JSON."""
    is_whole_chart = outline.strip() == MARK and isinstance(values[0], dict)
    if is_whole_chart or outline.lstrip().startswith("{"):
        return fill_script(outline, values)
    written, *rest = outline.split(MARK)
    _check_size(outline, values)
    for value, following in zip(values, rest, strict=True):
        *before, script = re.split(r"(?i)<script\b[^>]*+(?:>|\Z)", written)
        is_script = before and "</script" not in script.lower()
        written += _in_script(value, script) if is_script else html.escape(as_text(value))
        written += following
    return written


def _check_size(outline: str, values: Sequence[object]) -> None:
    """For each value, all that stands before it is read again."""
    size = len(outline) + sum(len(as_text(value)) for value in values)
    if size * len(values) > _MOST_READ:
        raise ValueError(f"{len(values):,} values are too many for a page of {size:,} characters")


def _in_script(value: object, before: str) -> str:
    if _is_in_a_string(before):
        return _SIGNS.sub(_escape, as_text(value))
    return _ENDS_OTHER_QUOTING.sub(_escape, json.dumps(value, ensure_ascii=False, default=str))


def _escape(sign: re.Match[str]) -> str:
    return f"\\u{ord(sign[0]):04x}" if ord(sign[0]) <= 0xFFFF else sign[0]


def _is_in_a_string(script: str) -> bool:
    """Whether a quotation mark is still open once comments and whole strings are taken out."""
    closed = r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|(["'`])(?:\\[\s\S]|(?!\1)[^\\])*+\1|(["'`])[\s\S]*"""
    return any(part[2] for part in re.finditer(closed, script))
