"""Finds the one place in a file that a hunk means. It never guesses between two."""

from bisect import bisect_left
from collections.abc import Callable

from tools.contract import ToolError
from tools.fs.patch_formats import Hunk
from tools.fs.text import nearest


def locate(texts: list[str], hunk: Hunk, position: int, drift: int, name: str) -> int:
    """`position` is where the hunk before it ended, and `drift` how far off its number was."""
    anchors = _anchor_lines(texts, hunk.anchors, name)
    if hunk.old:
        # Indentation is never ignored: in YAML or Python, new lines would join the wrong block.
        exact, loose = _fits(texts, hunk, str), _fits(texts, hunk, str.rstrip)
        starts = _under(texts, anchors, loose, skip=0) if anchors else loose
        starts = sorted({at for at in exact if at >= position} & {*starts}) or starts
    elif hunk.line is not None:
        if hunk.line > len(texts):
            raise ToolError(
                f"{name} adds after line {hunk.line}, but the file has {len(texts)}, so nothing "
                "was changed. Add context lines."
            )
        starts = [hunk.line]
    else:
        starts = [at + 1 for at in anchors] if anchors and not hunk.at_end else [len(texts)]
    starts = [at for at in starts if at >= position]
    if not starts:
        raise _mismatch(name, texts, hunk.old or hunk.anchors)
    if hunk.line is not None:
        starts = [at for at in (hunk.line + drift, hunk.line) if at in starts][:1] or starts
    if len(starts) > 1:
        lines = ", ".join(str(at + 1) for at in starts[:5])
        raise ToolError(
            f"{name} fits at lines {lines}, so nothing was changed. Add more context lines."
        )
    return starts[0]


def _fits(texts: list[str], hunk: Hunk, tidy: Callable[[str], str]) -> list[int]:
    have, want = [*map(tidy, texts)], [*map(tidy, hunk.old)]
    if hunk.at_end:
        return [len(have) - len(want)] if have[-len(want) :] == want else []
    return _occurrences(want, have)


def _occurrences(want: list[str], have: list[str]) -> list[int]:
    """Knuth, Morris and Pratt's search, which stays linear in a file of lines that are alike."""
    lines, matched = [*want, None, *have], [0]
    for line in lines[1:]:
        length = matched[-1]
        while length and line != lines[length]:
            length = matched[length - 1]
        matched.append(length + (line == lines[length]))
    size = len(want)
    return [end - 2 * size for end, length in enumerate(matched) if length == size]


def _anchor_lines(texts: list[str], anchors: list[str], name: str) -> list[int]:
    """Where the last @@ line may be, each being under the one before it."""
    lines: list[int] = []
    for anchor in anchors:
        found = [at for at, text in enumerate(texts) if text.strip() == anchor]
        found = found or [at for at, text in enumerate(texts) if anchor in text]
        lines = _under(texts, lines, found, skip=1) if lines else found
        if not lines:
            raise _mismatch(f"{name}: its @@ line", texts, [anchor])
    return lines


def _under(texts: list[str], heads: list[int], places: list[int], *, skip: int) -> list[int]:
    """The places in the heads' indented blocks or, failing that, the first after each head."""
    inside: set[int] = set()
    following: set[int] = set()
    for head in heads:
        first = bisect_left(places, head + skip)
        inside.update(places[first : bisect_left(places, _block_end(texts, head))])
        following.update(places[first : first + 1])
    return sorted(inside or following)


def _block_end(texts: list[str], head: int) -> int:
    def indent(text: str) -> int:
        return len(text) - len(text.lstrip())

    rest, depth = range(head + 1, len(texts)), indent(texts[head])
    return next((at for at in rest if texts[at].strip() and indent(texts[at]) <= depth), len(texts))


def _mismatch(name: str, texts: list[str], wanted: list[str]) -> ToolError:
    near = nearest("\n".join(texts), "\n".join(wanted))
    return ToolError(f"{name} does not match, or is out of order, so nothing was changed. {near}")
