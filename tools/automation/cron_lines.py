"""Cron lines as people write them, put into the form that cronsim reads."""

import re
from datetime import datetime
from typing import NamedTuple

from cronsim import CronSim, CronSimError

from tools.automation.problems import Problem
from tools.translation import Strings

STRINGS = Strings(__file__)
DAYS = "sunday monday tuesday wednesday thursday friday saturday".split()
MONTHS = (
    "january february march april may june july august september october november december"
).split()
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class _Field(NamedTuple):
    first: int
    size: int
    unit: str
    """As `every` writes it. Months have no fixed length, and so no unit."""
    names: list[str]


_FIELDS = [
    _Field(0, 60, "s", []),
    _Field(0, 60, "m", []),
    _Field(0, 24, "h", []),
    _Field(1, 31, "d", []),
    _Field(1, 12, "", MONTHS),
    _Field(0, 7, "d", DAYS),
]


def is_line(text: str) -> bool:
    """Whether it was meant as a cron line, right or wrong, and not as a time in words."""
    return "*" in text or bool(re.fullmatch(r"\s*@[a-zA-Z]+\s*|(?:\s*[\d/,?-]+\s){3}.*", text[:99]))


def read(text: str, now: datetime) -> str:
    """Raises ValueError for a line that is wrong, never comes, or would not do what it says."""
    words = re.sub(r", ", ",", " ".join(text.strip("\"'` \n").split())).split()
    line = _NICKNAMES.get(" ".join(words).lower(), " ".join(words))
    if len(words) in (5, 6):
        line = " ".join(map(_standard, words, _FIELDS[-len(words) :]))
    try:
        next(CronSim(line, now))
    except CronSimError as error:
        raise Problem(STRINGS["problem.cron"], line=text[:60], why=str(error).lower()) from None
    except StopIteration:
        raise Problem(STRINGS["problem.cron_never"], line=text[:60]) from None
    for word, field in zip(line.split(), _FIELDS[-len(line.split()) :], strict=True):
        for step in map(int, re.findall(r"/(\d+)", word)):
            if step > field.size and field.unit:
                raise Problem(STRINGS["problem.cron_step"], part=word, every=f"{step}{field.unit}")
            if step > field.size:
                raise Problem(STRINGS["problem.cron_months"], part=word)
    return line


def uneven_step(line: str) -> str | None:
    """The interval that a line only seems to keep: `*/45` runs at 0 and 45 past each hour."""
    words = line.split()
    for word, field in zip(words, _FIELDS[-len(words) :], strict=True):
        step = re.fullmatch(r"\*/(\d+)", word)
        if step and field.unit and field.size % int(step[1]):
            return step[1] + field.unit
    return None


def _standard(word: str, field: _Field) -> str:
    word = re.sub("[–—~]", "-", word.replace("，", ","))
    if word == "?":
        return "*"
    word = re.sub("[a-zA-Z]{3,}", lambda name: _number_of(name[0], field), word)
    return ",".join(_unwrapped(term, field) for term in word.split(","))


def _number_of(name: str, field: _Field) -> str:
    fitting = (n for n, full in enumerate(field.names) if full.startswith(name.lower()))
    return next((str(number + field.first) for number in fitting), name)


def _unwrapped(term: str, field: _Field) -> str:
    """A range that runs past the field's end, such as Fri-Mon or 22-6, becomes a list."""
    found = re.fullmatch(r"(\d\d?)-(\d\d?)(?:/([1-9]\d?))?", term)
    if not found or not field.first <= int(found[2]) < int(found[1]) <= field.size:
        return term
    start, end, last = int(found[1]), int(found[2]), field.first + field.size - 1
    if start > last and field.names is not DAYS:  # Only Sunday has two numbers.
        return term
    values = [*range(start, last + 1), *range(field.first, end + 1)]
    return ",".join(map(str, values[:: int(found[3] or 1)]))
