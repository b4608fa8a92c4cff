"""The Markdown that models write: CommonMark, but for the places where it would change the text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

from tools.markdown_limits import limited

_SCHEME = re.compile(r"https?$")
_REST_OF_URL = re.compile(r"://(?:(?!\*\*)[^\s<>`\"\u3000-\u303f\uff00-\uffef])++")
# What a model escapes on purpose: a style's marker, or what would start a list or a quote.
_ESCAPE = re.compile(r"(?<!\b[A-Za-z]:)\\[*_`~|#]|^\\[-+>]|(?<=\d)\\[.)]$")
_LONGEST_WORD = 200


def _bare_url(state: StateInline, silent: bool) -> bool:
    """Takes an address whole, so that its underscores and asterisks are never emphasis."""
    source, at = state.src, state.pos
    if silent or state.linkLevel or not source.endswith(("http:", "https:"), 0, at + 1):
        return False
    rest = _REST_OF_URL.match(source, at, state.posMax)
    scheme = rest and _SCHEME.search(state.pending[-5:])
    if not rest or not scheme:
        return False
    end, unopened = rest.end(), rest[0].count(")") - rest[0].count("(")
    while source[end - 1] in ".,;:!?*~']" or (source[end - 1] == ")" and unopened > 0):
        unopened -= source[end - 1] == ")"
        end -= 1
    tail = source[at:end]
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("url", "", 0).content = scheme[0] + tail
    state.pos += len(tail)
    return True


def _literal_backslash(state: StateInline, silent: bool) -> bool:
    """A word with a backslash that escapes nothing is a path or a pattern, and keeps them all."""
    source, at = state.src, state.pos
    if source[at] != "\\":
        return False
    head = source[max(at - _LONGEST_WORD, 0) : at + 1].split()[-1]
    word = head + source[at : at + _LONGEST_WORD].split()[0][1:]
    if "\\" not in _ESCAPE.sub("", word):
        return False
    taken = 2 if source.startswith(("*", "_", "[", "]"), at + 1, state.posMax) else 1
    if not silent:
        state.push("text", "", 0).content = source[at : at + taken]
    state.pos += taken
    return True


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Cells beyond the header's would be dropped, so such a table is shown as it was written."""
    first = len(state.tokens)
    found = table(state, start, end, silent)
    if found and not silent:
        lines = [getLine(state, number).strip() for number in range(start, state.line)]
        widths = [len(escapedSplit(line.removeprefix("|").removesuffix("|"))) for line in lines]
        if max(widths) > widths[1]:
            del state.tokens[first:]
            state.push("code_block", "code", 0).content = "\n".join(lines)
    return found


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


PARSER = limited(_Parser("js-default").disable(["reference", "text_join"]))
PARSER.inline.ruler.after("text", "bare_url", _bare_url)
PARSER.inline.ruler.before("escape", "literal_backslash", _literal_backslash)
PARSER.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
