"""Lets a Markdown parser find bold and struck-out text in languages that have no spaces."""

from collections.abc import Callable
from functools import partial
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough


def needing_no_spaces(parser: MarkdownIt) -> MarkdownIt:
    parser.inline.ruler.at("emphasis", partial(_without_spaces, emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", partial(_without_spaces, strikethrough.tokenize))
    return parser


def _without_spaces(
    rule: Callable[[StateInline, bool], bool], state: StateInline, silent: bool
) -> bool:
    """CommonMark wants a space between punctuation in bold and the next word. Chinese has none."""
    start, known = state.pos, len(state.delimiters)
    if not rule(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] != "_" and any(east_asian_width(c) in ("W", "F") for c in (before, after)):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True
