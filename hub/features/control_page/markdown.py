"""Markdown as a tree of plain data. The page builds elements from it and never parses HTML."""

from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

MAX_CHARS = 100_000
"""Longer text is shown as it is."""

Node = str | dict[str, Any]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    from tools.markdown_emphasis import needing_no_spaces
    from tools.markdown_limits import limited

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return limited(needing_no_spaces(parser))


def _link(target: str, children: list[Node]) -> Node:
    try:
        followable = urlsplit(target).scheme in {"http", "https", "mailto"}
    except ValueError:
        followable = False
    if not followable:
        return {"tag": "span", "children": children}
    return {"tag": "a", "href": target, "children": children or [target]}


def _convert(node: "SyntaxTreeNode") -> Node:
    children = [_convert(child) for child in node.children]
    match node.type:
        case "text" | "text_special":
            return node.content
        case "softbreak" | "hardbreak":
            return {"tag": "br"}
        case "code_inline":
            return {"tag": "code", "children": [node.content]}
        case "fence" | "code_block":
            return {"tag": "pre", "children": [node.content.removesuffix("\n")]}
        case "link":
            return _link(str(node.attrs["href"]), children)
        case "image":
            # Loading it would let a model send data to any server, so it is only a link.
            return _link(str(node.attrs["src"]), children)
        case "ordered_list":
            return {"tag": "ol", "start": node.attrs.get("start", 1), "children": children}
        case "th" | "td":
            align = str(node.attrs.get("style", "")).removeprefix("text-align:")
            return {"tag": node.tag, "align": align, "children": children}
    return {"tag": "span" if node.hidden or not node.tag else node.tag, "children": children}


def to_tree(text: str) -> list[Node]:
    from markdown_it.tree import SyntaxTreeNode

    from tools.markdown_limits import TooMuchMarkup

    if len(text) <= MAX_CHARS:
        try:
            return [_convert(node) for node in SyntaxTreeNode(_parser().parse(text)).children]
        except (TooMuchMarkup, RecursionError):  # emphasis can nest without limit
            pass
    return [{"tag": "pre", "children": [text]}]
