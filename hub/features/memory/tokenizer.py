"""Turns notes and questions into search terms, in scripts with and without spaces.

SQLite's tokenizers see a Chinese sentence as one word, and its trigrams miss the many words of
two characters. So such text is indexed as overlapping pairs, plus each ideograph alone.
"""

import re
import unicodedata
from collections.abc import Iterable

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
MAX_TERMS = 64

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HANGUL = "\uac00-\ud7a3"
_HIRAGANA = "\u3041-\u3096"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_THAI_AND_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd"
_UNSPACED = re.compile(f"[{_HAN}{_HANGUL}{_HIRAGANA}{_KATAKANA}{_THAI_AND_LAO}]+")
_MEANINGFUL_ALONE = re.compile(f"[{_HAN}{_HANGUL}]")
# Accents and the vowel signs of Hebrew, Arabic and Indian scripts are part of a word.
_WORD = re.compile(
    r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3])+"
)
_HYPHENATED = re.compile(r"(?<![^\W_])[^\W_]+(?:-[^\W_]+)+")

_FILLER_WORDS = frozenset(
    """a about am an and any are as at be been but by can could d did do does for from had has
    have he her his how i if in is it its ll m me my of on or our please re remember s she should
    t tell that the their them there they this to us ve was we were what when where which who whom
    whose why will with would you your""".split()
)
_FILLER_CHARACTERS = "的了吗嗎呢吧啊呀是在我你他她它们們哪什么麼怎这這那个個和把被请請"
_FILLER_PAIRS = frozenset(
    """哪里 哪裡 哪儿 哪兒 多少 请问 請問 记得 記得 告诉 告訴 一下 时候 時候
    です ます すか どこ こで こに はど いつ あり りま した まし たか""".split()
)
_PARTICLES = re.compile(f"[{_FILLER_CHARACTERS}{_HIRAGANA}]+")


def fold(text: str) -> str:
    """Makes full-width, half-width, composed and upper-case spellings alike."""
    return unicodedata.normalize("NFKC", text).casefold()


def indexable(text: str) -> str:
    """The text as SQLite should tokenize it."""
    spaced = _UNSPACED.sub(_spell_out, fold(text))
    return " ".join([spaced, *_joined(spaced)])


def searches(question: str) -> list[str]:
    """FTS5 queries to try until one finds something: whole words, then parts of words."""
    text = fold(question)
    runs = _UNSPACED.findall(text)
    spaced = _UNSPACED.sub(" ", text)
    words = [*_WORD.findall(spaced), *_joined(spaced)]
    pairs = [pair for run in runs for pair in _pairs(run)]

    # In mid-sentence, Will, IT and US are names.
    names = {fold(word) for word in re.findall(r"(?<=[^\s.!?] )[A-Z][A-Za-z]+", question)}
    filler = _FILLER_WORDS if question.isupper() or question.istitle() else _FILLER_WORDS - names
    telling = [word for word in words if word not in filler]
    terms = [*telling, *(pair for pair in pairs if not _is_filler(pair))]
    parts = [f'"{word}"*' for word in telling if len(word) > 3]
    for run in runs:
        pieces = _PARTICLES.split(_without_filler_pairs(run))
        terms += [piece for piece in pieces if len(piece) == 1]
        # What follows 的 is what is asked about, and may be one character: 家里的猫叫什么.
        terms += [sign for sign in re.findall("的(.)", run) if _MEANINGFUL_ALONE.match(sign)]
        # Half of a two-character word is another word: 护照 must not find 照片.
        if len(run) > 2:
            parts += [f'"{sign}"' for sign in _MEANINGFUL_ALONE.findall("".join(pieces))]
    whole = [f'"{term}"' for term in terms or [*words, *pairs]]
    return [_any_of(group) for group in (whole, parts) if group]


def _spell_out(run: re.Match[str]) -> str:
    return f" {' '.join([*_pairs(run[0]), *_MEANINGFUL_ALONE.findall(run[0])])} "


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _joined(text: str) -> list[str]:
    """ "wifi" for "wi-fi", so that either spelling finds the other."""
    return [word.replace("-", "") for word in _HYPHENATED.findall(text)] if "-" in text else []


def _is_filler(pair: str) -> bool:
    return pair in _FILLER_PAIRS or not pair.strip(_FILLER_CHARACTERS)


def _without_filler_pairs(run: str) -> str:
    return re.sub("|".join(sorted(_FILLER_PAIRS)), _FILLER_CHARACTERS[0], run)


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(list(dict.fromkeys(terms))[:MAX_TERMS])
