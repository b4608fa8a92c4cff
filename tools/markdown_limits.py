"""Bounds the work of a Markdown parser. Two kilobytes of table can ask for 65,000 cells."""

from typing import TypeVar

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

MAX_STEPS = 150_000
"""A step is a line, a tag or a sign that may be markup; a page of prose has about a hundred."""
P = TypeVar("P", bound=MarkdownIt)


class TooMuchMarkup(Exception):
    """Show the text as it was written instead."""


def limited(parser: P) -> P:
    parser.core.ruler.before("block", "limit", _begin)
    within = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "limit", _block_step, {"alt": within})
    parser.inline.ruler.before("text", "limit", _inline_step)
    return parser


def _step(env: EnvType) -> bool:
    env["steps"] += 1
    if env["steps"] > MAX_STEPS:
        raise TooMuchMarkup
    return False


class _CountedTokens(list[Token]):
    def __init__(self, env: EnvType) -> None:
        super().__init__()
        self._env = env

    def append(self, token: Token) -> None:
        _step(self._env)
        super().append(token)


def _begin(state: StateCore) -> None:
    state.env["steps"] = state.src.count("\n")
    _step(state.env)
    state.tokens = _CountedTokens(state.env)


def _block_step(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return _step(state.env)


def _inline_step(state: StateInline, silent: bool) -> bool:
    return _step(state.env)
