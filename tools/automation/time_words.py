"""The words of a spoken time, each with the part of a time that it gives."""

import re
from collections.abc import Callable, Mapping
from typing import Any

Part = Mapping[str, Any]
"""Any of: delay and interval (seconds), days (from today), date (year, month, day), weekdays (from
Monday, 0), repeats, next_week, not_today, hour, minute, half, exact (a 24-hour clock), period."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTHS = (
    "january february march april may june july august september october november december"
).split()
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SECONDS |= {"秒": 1, "分": 60, "小": 3600, "钟": 3600, "天": 86400, "周": 604800, "星": 604800}
_PERIODS = {
    "morning": "morning|凌晨|清晨|早上|早晨|上午|早",
    "noon": "中午",
    "afternoon": "afternoon|下午",
    "evening": "evening|傍晚",
    "night": "night|晚上|夜里|半夜|晚",
}

_WORD = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL[::-1])})"
_NUMBER = rf"(?:\d{{1,4}}(?:\.\d{{1,2}})?|{_WORD}\b)"
_ZH = r"(?:\d{1,4}|[零一二两三四五六七八九十]{1,3})"
_UNIT = r"(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|[smhd])(?![a-z])"
_AMOUNT = (
    rf"(?:half an hour|(?:a )?quarter of an hour|(?:{_NUMBER}|an?\b|a couple of)"
    rf"(?: and a half)?[ -]?{_UNIT}(?: and a half)?)"
)
_LENGTH = rf"({_AMOUNT}(?:(?: and |, | )?{_AMOUNT})?)"
_ZH_AMOUNT = rf"(?:(?:{_ZH} ?个?半?|半个?) ?(?:秒钟?|分钟?|小时|钟头|天|周|星期)|一刻钟)"
_ZH_LENGTH = rf"({_ZH_AMOUNT}{{1,2}})"
_DAY = rf"(?:{'|'.join(_DAYS)}|mon|tues?|wed|thu(?:rs)?|fri)"
_ZH_DAY = "[一二三四五六日天]"
_MONTH = rf"({'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS)})\b"
_NTH = r"(\d{1,2})(?:st|nd|rd|th)"
_HOUR = rf"(\d{{1,2}}|{'|'.join(_SMALL[12:0:-1])})"
_EVERY = r"\b(?:every|each) "
_HALF = r" ?([ap])\.?m\b\.?"


def _number(text: str) -> float:
    if text[0].isdigit():
        return float(text)
    if text[0] in _DIGITS or text[0] == "十":
        tens, ten, ones = text.rpartition("十")
        return (_DIGITS.get(tens, 1) * 10 if ten else 0) + _DIGITS.get(ones[-1:], 0)
    known = {word: n for n, word in enumerate(_SMALL)} | {
        w: 20 + 10 * n for n, w in enumerate(_TENS)
    }
    return sum(known[word] for word in re.split("[ -]", text))


def _seconds(text: str) -> float:
    total = 0.0
    for amount in re.findall(f"{_AMOUNT}|{_ZH_AMOUNT}", text, re.ASCII):
        if "quarter" in amount or "刻" in amount:
            total += 900
            continue
        counted = re.match(f"{_NUMBER}|{_ZH}", amount, re.ASCII)
        count = _number(counted[0]) if counted else 2 if "couple" in amount else amount[0] == "a"
        rest = amount[counted.end() :] if counted else amount
        unit = re.search(rf"(?<![a-z]){_UNIT}|秒|分|小|钟|天|周|星", rest)
        assert unit
        total += (count + 0.5 * ("half" in amount or "半" in amount)) * _SECONDS[unit[0][0]]
    return total


def _weekdays(text: str) -> frozenset[int]:
    days: list[int] = []
    for through, name in re.findall(
        rf"(to |through |[-到至])?(?:周|星期|礼拜)?({_DAY}|{_ZH_DAY})", text
    ):
        names = [day[:3] for day in _DAYS] if name.isascii() else list("一二三四五六日")
        day = names.index(name[:3].replace("天", "日"))
        span = (day - days[-1]) % 7 if through and days else 1
        days += [(day - back) % 7 for back in reversed(range(span))]
    return frozenset(days)


def _period(text: str | None) -> Part:
    named = (name for name, words in _PERIODS.items() if text and re.search(words, text))
    return {"period": name} if (name := next(named, None)) else {}


def _month(name: str) -> int:
    return [month[:3] for month in _MONTHS].index(name[:3]) + 1


def _clock(hour: str, minute: str | None = None, half: str | None = None) -> Part:
    minutes = {"半": 30, "一刻": 15, "三刻": 45}.get(minute or "") or _number(minute or "0")
    part: dict[str, Any] = {"hour": int(_number(hour)), "minute": int(minutes)}
    return part | ({"half": f"{half}m"} if half else {"exact": True} if hour[0] == "0" else {})


def _relative_clock(match: re.Match[str]) -> Part:
    minutes = {"half": 30, "quarter": 15}.get(match[1]) or int(_number(match[1]))
    return {
        **_clock(match[3], None, match[4]),
        "minute": minutes if match[2] == "past" else -minutes,
    }


_WORKDAYS, _WEEKEND = frozenset(range(5)), frozenset({5, 6})
_DAY_LIST = rf"{_DAY}s?(?:(?:, | and |, and | to | through |-){_DAY}s?)*\b"
_ZH_DAY_LIST = rf"(?:周|星期|礼拜)({_ZH_DAY}(?:[、和到至]?(?:周|星期|礼拜)?{_ZH_DAY}(?![点十]))*)"
_TIME_OF_DAY = "(morning|afternoon|evening|night)"

PATTERNS: list[tuple[str, Callable[[re.Match[str]], Part]]] = [
    (rf"\b(?:in|after) (?:about )?{_LENGTH}(?:'s? time)?", lambda m: {"delay": _seconds(m[1])}),
    (rf"\b{_LENGTH} (?:from now|later|(?=timer))", lambda m: {"delay": _seconds(m[1])}),
    (rf"(?<=timer for ){_LENGTH}", lambda m: {"delay": _seconds(m[1])}),
    (rf"{_ZH_LENGTH} ?[之以]?后|过 ?{_ZH_LENGTH}", lambda m: {"delay": _seconds(m[1] or m[2])}),
    (
        rf"{_EVERY}(?:half hour|hour)\b|\bhourly\b|每个?小时",
        lambda m: {"interval": 1800 if "half" in m[0] else 3600},
    ),
    (rf"{_EVERY}other (day|week)\b", lambda m: {"interval": 2 * _SECONDS[m[1][0]]}),
    (rf"{_EVERY}minute\b|每分钟", lambda m: {"interval": 60}),
    (rf"{_EVERY}{_LENGTH}|每隔? ?{_ZH_LENGTH}", lambda m: {"interval": _seconds(m[1] or m[2])}),
    (
        rf"(?:{_EVERY}|\bon |\b)(?:week|work|working )days?\b|每?个?工作日",
        lambda m: {"repeats": "week", "weekdays": _WORKDAYS},
    ),
    (
        rf"{_EVERY}weekend\b|\b(?:(?:on|at) )?weekends\b|每个?周末",
        lambda m: {"repeats": "week", "weekdays": _WEEKEND},
    ),
    (
        rf"{_EVERY}({_DAY_LIST})|\b(?:on )?(?={_DAY}(?:s\b| to |-| through ))({_DAY_LIST})"
        rf"|每个?{_ZH_DAY_LIST}",
        lambda m: {"repeats": "week", "weekdays": _weekdays(m[1] or m[2] or m[3])},
    ),
    (rf"{_EVERY}{_TIME_OF_DAY}\b|每(晚|早)(?!上)", lambda m: {"repeats": "day", **_period(m[0])}),
    (rf"{_EVERY}day\b|\bdaily\b|\beveryday\b|每天|每日|天天", lambda m: {"repeats": "day"}),
    (rf"{_EVERY}week\b|\bweekly\b|每周", lambda m: {"repeats": "week"}),
    (rf"(?:\bof )?{_EVERY}month\b|\bmonthly\b|每个?月", lambda m: {"repeats": "month"}),
    (rf"{_EVERY}year\b|\byearly\b|每年", lambda m: {"repeats": "year"}),
    (r"\b(\d{4})-(\d\d)-(\d\d)\b", lambda m: {"date": (int(m[1]), int(m[2]), int(m[3]))}),
    (
        rf"\b{_MONTH} (?:the )?(\d{{1,2}})(?:st|nd|rd|th)?\b(?!:)",
        lambda m: {"date": (None, _month(m[1]), int(m[2]))},
    ),
    (
        rf"\b(\d{{1,2}})(?:st|nd|rd|th)? (?:of )?{_MONTH}",
        lambda m: {"date": (None, _month(m[2]), int(m[1]))},
    ),
    (rf"\b(?:on )?the (?:{_NTH}\b|first(?= of))", lambda m: {"date": (None, None, int(m[1] or 1))}),
    (
        rf"(?:({_ZH}) ?月|(?<=月)) ?({_ZH}) ?[日号]",
        lambda m: {"date": (None, m[1] and int(_number(m[1])), int(_number(m[2])))},
    ),
    (r"\b(?:the )?day after tomorrow\b|大?后天", lambda m: {"days": 3 if "大" in m[0] else 2}),
    (r"\btomorrow\b|明天|明(早|晚)(?!上)", lambda m: {"days": 1, **_period(m[1])}),
    (
        rf"\btonight\b|\bthis {_TIME_OF_DAY}\b|今[晚早](?!上)",
        lambda m: {"days": 0, **_period(m[0])},
    ),
    (r"\btoday\b|今天", lambda m: {"days": 0}),
    (rf"\bnext ({_DAY})\b", lambda m: {"weekdays": _weekdays(m[1]), "not_today": True}),
    (rf"下个?{_ZH_DAY_LIST}", lambda m: {"weekdays": _weekdays(m[1]), "next_week": True}),
    (
        rf"\b(?:on |this )?({'|'.join(_DAYS)})\b|[这本]?{_ZH_DAY_LIST}",
        lambda m: {"weekdays": _weekdays(m[1] or m[2])},
    ),
    (
        rf"\b(?:at )?(?:a )?(half|quarter|{_WORD}|\d\d?) (past|to(?<!\d to)) {_HOUR}\b(?:{_HALF})?",
        _relative_clock,
    ),
    (
        rf"\b(?:at )?{_HOUR}(?:[:.](\d\d)| (thirty|fifteen|forty[ -]five))?{_HALF}",
        lambda m: _clock(m[1], m[2] or m[3], m[4]),
    ),
    (r"(?:\bat )?(?<![\d:.])(\d{1,2})[:：](\d\d)(?::00)?(?![\d:])", lambda m: _clock(m[1], m[2])),
    (rf"\b(?:at )?{_HOUR} o'? ?clock\b", lambda m: _clock(m[1])),
    (
        rf"\bat {_HOUR}(?:\.([0-5]\d)| (thirty|fifteen|forty[ -]five))?\b"
        r"(?! ?(?:%|°|degrees|percent|\.\d))",
        lambda m: _clock(m[1], m[2] or m[3]),
    ),
    (
        r"\b(?:at )?(noon|midday|midnight)\b",
        lambda m: _clock("24") if "night" in m[1] else _clock("12", None, "p"),
    ),
    (
        # 一点 also means "a little", unless a part of the day stands before it.
        rf"(?:(?<=[午晨上里夜])|(?!一点(?![钟半整])))(?<!十)({_ZH}) ?点"
        rf"(?:钟|整| ?(半|一刻|三刻|{_ZH}) ?分?)?",
        lambda m: _clock(m[1], m[2]),
    ),
    (
        rf"\b(?:in the |at )?{_TIME_OF_DAY}s?\b(?! light| lamp)"
        "|凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|夜里|半夜",
        lambda m: _period(m[0]),
    ),
]
