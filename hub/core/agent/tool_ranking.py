"""Which tools a message seems to ask for, judged by its words alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from hub.core.dispatch.tool_registry import ToolSchema
from tools.phrases import keywords, position, spaced
from tools.short_form import Mentions, ShortForm
from tools.utterance import Utterance

_LONGEST_READ = 2000
_DESCRIPTION_READ = 300
_NOWHERE = 1_000_000


@dataclass(frozen=True)
class Match:
    tool: str
    form: ShortForm
    is_plain: bool
    """One of its cues fits, and not only a hint."""
    cue: str
    at: int
    """Where the cue's first part stands in the message, if it is a phrase."""

    @property
    def parts(self) -> list[str]:
        return [part for part in self.cue.split(" + ") if not part.startswith("!")]


def by_wording(
    message: Utterance, mentions: Mentions, forms: Mapping[str, Sequence[ShortForm]]
) -> list[Match]:
    """Each tool's best fitting form, the best first."""
    requests, anything = message.in_mood("request"), message.in_mood("request", "question")
    matches = []
    for tool, offered in forms.items():
        fitting = [
            Match(tool, form, is_plain, cue, at)
            for form in offered
            if (said := requests if form.changes else anything).strip()
            for is_plain, cues in ((True, form.cues), (False, form.hints))
            for cue in cues
            if (at := _fit(cue, said, mentions, is_question=message.is_question)) is not None
        ]
        if fitting:
            matches.append(min(fitting, key=_rank))
    return sorted(matches, key=_rank)


def narrowed(matches: Sequence[Match], message: Utterance) -> list[Match]:
    """Only what the message plainly asks for, if there is such a thing: a weak model that is
    shown a needless tool will often call it."""
    plain = [match for match in matches if match.is_plain]
    if quoting := [m for m in matches if m.form.quotes and (m.is_plain or m.at == 0)]:
        outer = min(quoting, key=lambda match: (match.at, _rank(match)))
        # "Check the bedroom, then tell Bob" has two steps. "Tell Bob to check it" has one.
        is_sequence = message.has_several_parts and 0 < outer.at < _NOWHERE
        earlier = [m for m in plain if not m.form.quotes and (m.at < outer.at or "?" in m.parts)]
        return [*(earlier if is_sequence else ()), outer]
    if not plain:
        return list(matches)
    # "Save the prices on this page to a file" is two steps in one clause.
    has_a_source = bool(message.urls) and plain[0].form.changes and "@url" not in plain[0].parts
    if not (message.has_several_parts or has_a_source):
        return [match for match in plain if len(match.parts) == len(plain[0].parts)]
    if message.is_question:
        return plain
    # A file that is to be written need not be read, though both forms go by its mention.
    return [m for m in plain if not any(set(m.parts) < set(other.parts) for other in plain)]


def by_description(text: str, tools: Iterable[ToolSchema]) -> list[str]:
    """The tools whose names and descriptions share words with `text`, the best first."""
    text = text[:_LONGEST_READ]
    wanted, said, scored = keywords(text), spaced(text), []
    for tool in tools:
        in_name = len(wanted & keywords(tool.name))
        in_description = len(wanted & keywords(tool.description[:_DESCRIPTION_READ]))
        score = 10 * (spaced(tool.name) in said) + 2 * in_name + in_description
        if score >= 2:
            scored.append((-score, tool.name))
    return [name for _, name in sorted(scored)]


def _rank(match: Match) -> tuple[bool, int]:
    return not match.is_plain, -len(match.parts)


def _fit(cue: str, said: str, mentions: Mentions, *, is_question: bool) -> int | None:
    """Where the cue's first part stands, or None if any part fails."""
    first = None
    for part in cue.split(" + "):
        is_wanted, part = not part.startswith("!"), part.removeprefix("!")
        if part == "?":
            at = _NOWHERE if is_question else None
        elif part.startswith("@"):
            at = _NOWHERE if part[1:] in mentions else None
        else:
            at = position(part, said)
        if (at is not None) != is_wanted:
            return None
        first = at if first is None else first
    return first
