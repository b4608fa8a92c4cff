"""Time zones as people name them."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from tools.automation.problems import Problem
from tools.suggestions import nearest
from tools.translation import Strings

STRINGS = Strings(__file__)
_NEW_YORK, _CHICAGO = "America/New_York", "America/Chicago"
_DENVER, _LOS_ANGELES = "America/Denver", "America/Los_Angeles"
_OTHER_NAMES = {
    name: key
    for key, names in {
        _NEW_YORK: "et eastern 纽约 美东",
        _CHICAGO: "ct 芝加哥",
        _DENVER: "mt mountain",
        _LOS_ANGELES: "pt pacific 洛杉矶 美西",
        "Asia/Shanghai": "beijing asia/beijing china 北京 上海 中国",
        "Asia/Hong_Kong": "hkt 香港",
        "Asia/Taipei": "台北",
        "Asia/Tokyo": "jst 东京 日本",
        "Asia/Seoul": "kst 首尔",
        "Asia/Singapore": "sgt 新加坡",
        "Asia/Kolkata": "india delhi mumbai utc+5:30 gmt+5:30 +05:30",
        "Europe/London": "uk 伦敦",
        "Europe/Berlin": "柏林",
        "Europe/Paris": "巴黎",
        "Australia/Sydney": "悉尼",
        "UTC": "z",
    }.items()
    for name in names.split()
}
# Each is a fixed offset, but people also use it all year for a place that changes its clocks.
# Some stand for two places. The sign of an Etc/ zone is the opposite of its offset.
_TWO_READINGS = {
    "est": (_NEW_YORK, "Etc/GMT+5"),
    "edt": (_NEW_YORK, "Etc/GMT+4"),
    "cst": (_CHICAGO, "Asia/Shanghai"),
    "cdt": (_CHICAGO, "Etc/GMT+5"),
    "mst": (_DENVER, "Etc/GMT+7"),
    "mdt": (_DENVER, "Etc/GMT+6"),
    "pst": (_LOS_ANGELES, "Etc/GMT+8"),
    "pdt": (_LOS_ANGELES, "Etc/GMT+7"),
    "bst": ("Europe/London", "Etc/GMT-1"),
    "cest": ("Europe/Berlin", "Etc/GMT-2"),
    "eest": ("Europe/Athens", "Etc/GMT-3"),
    "ist": ("Asia/Kolkata", "Asia/Jerusalem"),
    "aest": ("Australia/Sydney", "Etc/GMT-10"),
    "aedt": ("Australia/Sydney", "Etc/GMT-11"),
    "nzst": ("Pacific/Auckland", "Etc/GMT-12"),
    "nzdt": ("Pacific/Auckland", "Etc/GMT-13"),
}
_OFFSET = re.compile(r"(?:utc|gmt)?_?([+-])_?(\d\d?)(?::?00)?")


def zone_named(name: str) -> ZoneInfo:
    """Takes a zone in any case, its city alone, or a whole number of hours from UTC."""
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name.strip())
    plain = _plain(name)
    if offset := _OFFSET.fullmatch(plain):
        plain = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"
    if key := _OTHER_NAMES.get(plain) or _keys().get(plain):
        return ZoneInfo(key)
    near = [] if re.search(r"\d", plain) else nearest(plain, _keys())
    example = _keys()[near[0]] if near else "Europe/Berlin"
    raise Problem(STRINGS["problem.zone"], name=name[:60], example=example)


def readings(name: str, home: ZoneInfo) -> tuple[ZoneInfo, ...]:
    """The zones that a name may mean: one, or for an abbreviation such as EST, two."""
    plain = _plain(name)
    if plain == "gmt" and {_abbreviation(home, 1), _abbreviation(home, 7)} > {"GMT"}:
        return home, ZoneInfo("UTC")
    if plain == "cst" and {_abbreviation(home, 1), _abbreviation(home, 7)} == {"CST"}:
        return (home,)
    if plain in _TWO_READINGS:
        return tuple(map(ZoneInfo, _TWO_READINGS[plain]))
    return (zone_named(name),)


def label(zone: ZoneInfo) -> str:
    """The name to show, which `zone_named` also takes."""
    if fixed := re.fullmatch(r"Etc/GMT([+-])(\d+)", zone.key):
        return f"UTC{'-' if fixed[1] == '+' else '+'}{fixed[2]}"
    return zone.key


def _abbreviation(zone: ZoneInfo, month: int) -> str | None:
    return datetime(datetime.now().year, month, 15, tzinfo=zone).tzname()


def _plain(name: str) -> str:
    words = name[:100].lower().replace("−", "-").removesuffix("时间").split()
    return "_".join(words).removesuffix("_time")


@cache
def _keys() -> dict[str, str]:
    keys = sorted(available_timezones())
    places = [key for key in keys if "/" in key and not key.startswith(("Etc/", "US/", "Canada/"))]
    return {key.rpartition("/")[2].lower(): key for key in places} | {k.lower(): k for k in keys}
