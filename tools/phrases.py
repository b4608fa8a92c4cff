"""Comparing what people say with names and cue words, in English and Chinese."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_CJK = "\u3400-\u9fff"
_WORD = re.compile(f"[{_CJK}]|[^\\W_{_CJK}]+")
_CHINESE = re.compile(f"[{_CJK}]")
_NOT_PLURAL = frozenset({"news"})
_LONGEST_CACHED = 200
# How many other characters may stand inside a Chinese name, as 的 does in 厨房的灯.
_SPARE_CHARACTERS = 3


def words(text: str) -> tuple[str, ...]:
    """Lower case, without accents or a plural s; each Chinese character is a word."""
    return _cached_words(text) if len(text) <= _LONGEST_CACHED else _words(text)


def _words(text: str) -> tuple[str, ...]:
    plain = text.casefold()
    if not plain.isascii():
        split = unicodedata.normalize("NFKD", plain)
        plain = "".join(char for char in split if not unicodedata.combining(char))
    return tuple(map(_singular, _WORD.findall(plain)))


# Every request is compared with every name in the house.
_cached_words = lru_cache(maxsize=8192)(_words)


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith(("ches", "ies")):
        return word[:-2] if word.endswith("ches") else word[:-3] + "y"
    return word.removesuffix("s") if len(word) > 3 and word not in _NOT_PLURAL else word


def spaced(text: str) -> str:
    """The words with a space around each, so that `in` finds only whole words."""
    return f" {' '.join(words(text))} "


@lru_cache(maxsize=1024)
def _alternatives(phrases: str) -> tuple[str, ...]:
    marked = (" ^" * each.startswith("^") + spaced(each) for each in phrases.split("|"))
    return tuple(each.replace("  ", " ") for each in marked)


def position(phrases: str, said: str) -> int | None:
    """Where the first of `a|b c|^d` stands in spaced text. `^` marks the start of a clause."""
    return min(
        (at for each in _alternatives(phrases) if (at := said.find(each)) >= 0), default=None
    )


def has(phrases: str, said: str) -> bool:
    return any(each in said for each in _alternatives(phrases))


_COMMON = frozenset(
    words(
        "a about again all also am an and any are as at be been but by can could d did do does for"
        " from get give had has have he her here him his how i if in is it its just know ll m many"
        " me much my no not now of on or our please re s she should so some t tell that the their"
        " them then there they this to up us ve was we were what when where which who why will"
        " with would you your 的了吗呢吧啊呀我你他她它们是在有把请帮个这那一下什么哪里儿多少几来着"
    )
)


def content_words(text: str) -> set[str]:
    return set(words(text)) - _COMMON


def keywords(text: str) -> set[str]:
    """The words that carry the meaning. In Chinese these are pairs of characters."""
    found = words(text)
    pairs = zip(found, (*found[1:], ""), strict=False)
    return {
        word + following if _CHINESE.match(word) else word
        for word, following in pairs
        if word not in _COMMON
        and (not _CHINESE.match(word) or (_CHINESE.match(following) and following not in _COMMON))
    }


def is_named(name: str, said: Sequence[str]) -> bool:
    """Whether all of a name was said, as "kitchen phone" is in "the phone in the kitchen"."""
    wanted = words(name)
    if not wanted or any(word not in said for word in wanted) or _COMMON.issuperset(wanted):
        return False
    characters = {word for word in wanted if _CHINESE.match(word)}
    span = len(wanted) + (_SPARE_CHARACTERS if len(characters) > 2 else 0)
    return not characters or any(
        characters.issubset(said[start : start + span])
        for start, word in enumerate(said)
        if word in characters
    )


def most_specific(names: Sequence[str]) -> list[str]:
    """Without "front door" where "front door lock" was named too."""
    sets = [set(words(name)) for name in names]
    return [name for name, own in zip(names, sets, strict=True) if not any(own < s for s in sets)]
