"""Finding what a call may have meant by a name that does not exist."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from tools.phrases import words

_LEAST_LIKENESS = 0.6
_LONGEST_NAME = 100


def nearest(name: str, choices: Iterable[str], count: int = 3) -> list[str]:
    """Those that are spelt much like `name`, or hold all its words or only its words."""
    name = name[:_LONGEST_NAME].casefold()
    own, matcher = set(words(name)), SequenceMatcher(b=name)
    scored = []
    for choice in dict.fromkeys(choices):
        matcher.set_seq1(choice[:_LONGEST_NAME].casefold())
        other = set(words(choice[:1000]))
        is_part = bool(own and other) and (own <= other or other <= own)
        if is_part or matcher.quick_ratio() >= _LEAST_LIKENESS:
            score = matcher.ratio() + is_part
            if score >= _LEAST_LIKENESS:
                scored.append((-score, choice))
    return [choice for _, choice in sorted(scored)[:count]]
