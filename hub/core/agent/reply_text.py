"""What of a model's reply is meant for the person."""

import re

from hub.core.agent import reasoning

SILENCE_TOKENS = ("NO_REPLY", "HEARTBEAT_OK", "REPLY_SKIP")
# The most that may stand beside HEARTBEAT_OK in a reply that is not delivered.
_QUIET_REMARK = 300

_DRESS = r"""*_~`"'“”‘’「」【】（）()\[\]<>{}/"""
_WORDS = "|".join(SILENCE_TOKENS)
# With a space or hyphen it is plain English, unless it is shouted.
_SPELLINGS = "(?i:{})|{}".format(_WORDS.replace("_", r"\\?_"), _WORDS.replace("_", "[ -]?"))
_TOKEN = (
    rf"(?<![A-Za-z0-9])(?<![A-Za-z0-9]_)(?:{_SPELLINGS})"
    r"(?![a-z0-9@=]|_[A-Za-z0-9]|[A-Z]{2}|[.-][a-z])"
)
_ANY_TOKEN = re.compile(f"(?=[NHRnhr]){_TOKEN}")
# Past this many, a model is stuck in a loop, and its tokens are taken out wherever they stand.
_MOST_WEIGHED = 1000
_DRESSED = re.compile(
    rf"(?=[NHRnhr{_DRESS}]|(?m:^)[ \t])"
    rf"(?:(?P<block>(?m:^```\w{{0,12}}\n\s{{0,12}}(?:{_TOKEN})\s{{0,12}}```))"
    rf"|(?P<token>(?P<dress>[{_DRESS}]{{0,6}})(?P<word>{_TOKEN})[{_DRESS}.!。！]{{0,8}})"
    rf"|(?P<code>{reasoning.CODE}))"
)
_ONLY_A_LABEL = re.compile(
    r"(?:json|text|final|answer|reply|response|action|status|result|output|message|回复|[\W_])*",
    re.I,
)
_SENTENCE_BEGINS = re.compile(r"(?:\A|[\n.!?。！？])[ \t#>-]*\Z")
_LINE_ENDS = re.compile(r"[^\w\n]{0,8}(?:\n|\Z)")
_IS_EXPLAINED = re.compile(r" (?:is|means|tells|token|and|or)\b| ?(?:是|表示|和)")
_IS_NAMED = re.compile(r"(?:\b(?:to|from|into|called|named) |(?:给|叫|名为) ?)\Z", re.I)
_GAP = re.compile(r"[ \t]*(?:[-—:：,，][ \t]*)?")
_STARTS = "|".join(
    token[:length].replace("_", r"(?:\\_?|[ _-])?")
    for token in SILENCE_TOKENS
    for length in range(1, len(token) + 1)
)
_MAY_BECOME_A_TOKEN = re.compile(
    rf"(?:(?:(?<!\S)|(?<=[.!?。！？]))[{_DRESS}#\s]*|(?<![A-Za-z0-9])(?=\w))(?:{_STARTS})?\Z", re.I
)


def without_reasoning(text: str) -> str:
    """The answer alone, without reasoning or the wrappers that weak models echo."""
    return reasoning.read(text).text


def for_person(text: str) -> str | None:
    """The text to deliver, or None if the model chose to say nothing."""
    if not _ANY_TOKEN.search(text):
        return text
    if len(text) < 200 and _ONLY_A_LABEL.fullmatch(_ANY_TOKEN.sub("", text)):
        return None
    if len(_ANY_TOKEN.findall(text)) > _MOST_WEIGHED:
        rest = _ANY_TOKEN.sub("", text).strip()
        return rest if any(map(str.isalnum, rest)) else None
    kept, at, all_is_well = [], 0, False
    for found in _DRESSED.finditer(text):
        if found["block"] or (found["token"] and _is_meant(found, max(at, found.start() - 20))):
            kept.append(text[at : found.start()])
            at = gap.end() if (gap := _GAP.match(text, found.end())) else found.end()
            all_is_well |= "heartbeat" in found[0].lower()
    if not kept:
        return text
    rest = "".join([*kept, text[at:]]).strip()
    if not any(map(str.isalnum, rest)) or (all_is_well and len(rest) <= _QUIET_REMARK):
        return None
    return rest


def before_silence(start: str) -> str:
    """The part of an unfinished reply that cannot turn out to be a silence token."""
    if token := _ANY_TOKEN.search(start):
        start = start[: token.start()]
    doubtful = _MAY_BECOME_A_TOKEN.search(start, max(len(start) - 40, 0))
    return start[: doubtful.start() if doubtful else None].rstrip()


def _is_meant(token: re.Match[str], since: int) -> bool:
    """Whether a token asks for silence, and is not a word in a sentence about it."""
    text = token.string
    begins = _SENTENCE_BEGINS.search(text[since : token.start()])
    ends = _LINE_ENDS.match(text, token.end())
    if "_" not in token["word"] or not token["word"].isupper():
        return bool(begins and ends)
    if begins:
        return not _IS_EXPLAINED.match(text, token.end())
    if _IS_NAMED.search(text[since : token.start()]):  # The sentence needs it as its last word.
        return False
    return bool(ends) and not set(token["dress"]) & set("`\"'“「")
