"""Telling a model's answer from the reasoning and wrappers that it writes around it.

A tag counts where it works as markup. In code, in quotation marks or as a word of a sentence,
it is only talked about, and stays.
"""

import re
from dataclasses import dataclass

_NAMES = "(?:seed:|mm:|ant)?(?:think|thinking)|thoughts?|reasoning|scratchpad"
_OPEN = (
    rf"<(?:{_NAMES}) ?>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel>thought"
    r"|<\|channel\|>analysis<\|message\|>"
)
_CLOSE = rf"</(?:{_NAMES}) ?>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<channel\|>"
_FINAL = r"<final>|(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
_WRAPPER = (
    r"</final>|</?tool_response>|<end_of_turn>"
    r"|<\|(?:im_end|eot_id|eom_id|end|return|begin_of_solution|end_of_solution)\|>"
)
CODE = (
    r"(?ms:^[ \t]{0,12}(?P<fence>```|~~~)[^`\n]{0,100}$.*?(?:^[ \t]{0,12}(?P=fence)|\Z))"
    r"|``[^\n]{1,200}?``|`[^`\n]+`"
)
"""A Markdown code block or span."""
_MARKUP = re.compile(
    r"(?=[`~<\[◁]|(?m:^)[ \t])"  # Trying every alternative at every letter is much slower.
    rf"(?:(?P<code>{CODE})|(?P<open>{_OPEN})|(?P<close>{_CLOSE})|(?P<final>{_FINAL})"
    rf"|(?P<note>\[Situation:(?=\n))|(?P<wrapper>{_WRAPPER}))",
    re.I,
)
_ENDS = {
    "open": re.compile(_CLOSE, re.I),
    "final": re.compile(_FINAL, re.I),
    "note": re.compile(r"\]"),
    "paragraph": re.compile(r"\n\n"),
}
_HALF_A_TAG = re.compile(
    r"(?:<\|\S{0,70}|<[^\s<>]{0,30} ?|\[[/A-Z_]{0,12}|\[Situ?a?t?i?o?n?:?|\[Si|◁\S{0,8})\Z"
)
_QUOTES = "\"'`“”‘’「」『』"
_SENTENCE_BEGINS = re.compile(r"(?:\A|[\n.!?。！？])[ \t]*\Z")
_SENTENCE_GOES_ON = re.compile(r"[ \t]+[a-z(\u4e00-\u9fff]|[,.;:)?，。、；：）]|[ \t]*\Z")
_NAMED_AS_A_TAG = re.compile(r" (?:tags?|tokens?|blocks?|is an?|is the)\b| ?(?:标签|标记)")
_BETWEEN_TWO_TAGS = re.compile(r" ?(?:and|or|和|与|或|/|、|…+|\.\.\.)? ?")
_LOOK_AHEAD = 8
# Only a model that is stuck in a loop writes more. The rest of its reply stays as it is.
_MOST_TAGS = 2000


@dataclass(frozen=True)
class ParsedReply:
    text: str
    reasoned: bool = False
    """Whether the reasoning is over."""
    unopened: bool = False
    """Whether it had no opening tag, as when the chat template writes that for the model."""
    thinking: bool = False
    """Whether the reply ends in the middle of it."""


def read(reply: str, *, whole: bool = True) -> ParsedReply:
    """Unless the reply is `whole`, what more text could still turn into markup is left out."""
    return _Reader(reply, whole).read()


def after_first_block(reply: str) -> str:
    """What follows the first block of reasoning or echoed note, untouched."""
    end = _ENDS["open"].search(reply) or _ENDS["note"].search(reply)
    return reply[end.end() :] if end else ""


class _Reader:
    def __init__(self, reply: str, whole: bool) -> None:
        self._reply = reply
        self._whole = whole
        self._kept: list[str] = []
        self._from = 0
        self._reasoned = self._unopened = self._thinking = self._in_final = False
        self._mentioned = False
        """Whether an opening tag was only talked about, as its closing tag then is."""
        self._next_end: dict[str, re.Match[str] | None] = {}

    def read(self) -> ParsedReply:
        at, left = 0, _MOST_TAGS * any(sign in self._reply for sign in "<[◁")
        while left and (tag := _MARKUP.search(self._reply, max(at, self._from))):
            at = tag.end()
            if tag.lastgroup == "code":
                continue
            left -= 1
            if self._is_undecided(tag):
                self._cut(tag.start(), len(self._reply))
            elif tag.lastgroup in ("open", "note"):
                self._block(tag)
            else:
                self._single(tag)
        tail = max(len(self._reply) - 80, self._from)
        if not self._whole and (half := _HALF_A_TAG.search(self._reply, tail)):
            self._cut(half.start(), len(self._reply))
        text = "".join([*self._kept, self._reply[self._from :]])
        return ParsedReply(text.strip(), self._reasoned, self._unopened, self._thinking)

    def _block(self, tag: re.Match[str]) -> None:
        kind, reply = str(tag.lastgroup), self._reply
        end, leads = self._end(kind, tag.end()), self._leads(tag)
        if self._is_named(tag) or (not leads and self._is_a_word(tag, end)):
            self._mentioned = True
        elif end:
            self._cut(tag.start(), end.end())
            self._reasoned |= kind == "open"
        elif not self._whole:
            self._cut(tag.start(), len(reply))
            self._thinking = kind == "open"
        elif kind == "open" and (final := self._end("final", tag.end())):
            self._cut(tag.start(), final.end())
            self._reasoned = self._in_final = True
        elif leads:
            gap = self._end("paragraph", tag.end()) if kind == "note" else None
            self._cut(tag.start(), gap.end() if gap else len(reply))

    def _single(self, tag: re.Match[str]) -> None:
        kind, reply = tag.lastgroup, self._reply
        in_a_sentence = not self._leads(tag) and self._before(tag) in (" ", "用", "以")
        if self._mentioned and tag[0].startswith(("</", "[/")) and not self._begins_a_line(tag):
            self._mentioned = False
        elif self._is_named(tag) or (in_a_sentence and _SENTENCE_GOES_ON.match(reply, tag.end())):
            self._mentioned = kind == "final" or tag[0].lower() == "<tool_response>"
        elif (
            kind == "wrapper"
            or (kind == "final" and (self._in_final or in_a_sentence))
            or (self._reasoned and not reply[tag.end() : tag.end() + _LOOK_AHEAD].strip())
        ):
            self._cut(tag.start(), tag.end())
        else:
            self._unopened |= kind == "close" and not self._reasoned
            self._in_final = kind == "final"
            self._kept, self._from, self._reasoned = [], tag.end(), True

    def _cut(self, start: int, end: int) -> None:
        self._kept.append(self._reply[self._from : start])
        self._from = end

    def _end(self, kind: str, start: int) -> re.Match[str] | None:
        """The next tag of a kind that is not quoted. Remembered, so no text is searched twice."""
        known = self._next_end.get(kind)
        if kind not in self._next_end or (known and known.start() < start):
            found = _ENDS[kind].finditer(self._reply, start)
            self._next_end[kind] = next((end for end in found if not self._is_quoted(end)), None)
        return self._next_end[kind]

    def _before(self, tag: re.Match[str]) -> str:
        return self._reply[tag.start() - 1] if tag.start() > self._from else "\n"

    def _lead_in(self, tag: re.Match[str]) -> str:
        return self._reply[max(tag.start() - 20, self._from) : tag.start()]

    def _leads(self, tag: re.Match[str]) -> bool:
        return bool(_SENTENCE_BEGINS.search(self._lead_in(tag)))

    def _begins_a_line(self, tag: re.Match[str]) -> bool:
        return self._before(tag) == "\n" and tag.start() > self._from

    def _is_quoted(self, tag: re.Match[str]) -> bool:
        after = self._reply[tag.end() : tag.end() + 1] or " "
        return self._before(tag) in _QUOTES and after in _QUOTES

    def _is_named(self, tag: re.Match[str]) -> bool:
        return self._is_quoted(tag) or bool(_NAMED_AS_A_TAG.match(self._reply, tag.end()))

    def _is_a_word(self, tag: re.Match[str], end: re.Match[str] | None) -> bool:
        """Whether an opening tag in the middle of a sentence is part of it."""
        return bool(
            self._before(tag) in f"{_QUOTES}>"
            or _SENTENCE_GOES_ON.match(self._reply, tag.end())
            or (end and _BETWEEN_TWO_TAGS.fullmatch(self._reply, tag.end(), end.start()))
        )

    def _is_undecided(self, tag: re.Match[str]) -> bool:
        if self._whole:
            return False
        line = self._reply[max(tag.start() - 200, self._from) : tag.start()].rpartition("\n")[2]
        rest = self._reply[tag.end() : tag.end() + 200]
        may_be_code = line.count("`") % 2 == 1 and "\n" not in rest
        return len(rest) < (200 if may_be_code else _LOOK_AHEAD)
