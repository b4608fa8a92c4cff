"""Finding secrets, and keeping them out of logs and the audit trail."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

MASK = "***"
# Masking "none" or "x" wherever it occurs would garble ordinary text.
_SHORTEST = 6
_WORDS = r"(?:token|api[_-]?key|secret|passw(?:or)?d|passphrase|authorization|credentials?|_key)"
_SECRET_NAME = re.compile(rf"{_WORDS}$", re.I)
_URL_PASSWORD = re.compile(r"(://[^/\s:@]{0,200}:)([^/\s]{1,200})(?=@)")
_LABELLED = re.compile(
    rf"""(\bBearer\s+|(?<!\{{\{{){_WORDS}\\?["']?\s{{0,3}}[=:]\s{{0,3}}(?:Bearer\s+|Basic\s+)?"""
    rf"""|--(?:password|token|api-key|secret)\s+)("[^"\n]*"|'[^'\n]*'|[^\s"'&;,]+)""",
    re.I,
)
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----).*?(?=-----END |\Z)", re.S
)
_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'&;|])+"""


def _later_in(program: str) -> str:
    """Up to a later word of its command. It stops at the next such command, so as to be quick."""
    return rf"\b{program}\b(?:(?!\b{program}\b)[^\n;|]){{0,500}}?\s"


_CURL, _MYSQL = _later_in("curl"), _later_in(r"(?:mysql|mariadb)\w{0,20}+")
# Passwords that only their place marks as such.
_PLACED = re.compile(
    rf"(\bsshpass\s+(?:-[^p\s]\S{{0,100}}\s+){{0,5}}-p\s*"
    rf"""|{_CURL}(?:-[a-zA-Z]{{0,9}}[uU]\s*|--(?:proxy-)?user[\s=]+)[^\s:"']{{0,200}}:"""
    rf"""|{_CURL}(?:-[a-zA-Z]{{0,9}}[uU]\s*|--(?:proxy-)?user[\s=]+)(?=["'])"""
    rf"|{_MYSQL}-p"
    rf"|{_later_in('mosquitto_[ps]ub')}-P\s*|{_later_in('redis-cli')}-a\s+"
    r"|\b(?:machine|login)\s+\S{1,200}\s+password\s+|^[ \t]{0,20}password[ \t]+(?=\S+$))" + _WORD,
    re.M,
)


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name[-20:]) is not None


def find_secrets(*sources: Any) -> frozenset[str]:
    return frozenset(
        secret for source in sources for secret in _walk(source, "") if len(secret) >= _SHORTEST
    )


def _walk(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _walk(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, name)
    elif isinstance(value, str):
        if is_secret_name(name):
            yield value
        yield from (found[2] for found in _URL_PASSWORD.finditer(value))


def mask(text: str, secrets: Iterable[str]) -> str:
    """Hide the known secrets, and private keys, and whatever is marked as a password or token."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    for pattern in (_PRIVATE_KEY, _URL_PASSWORD, _PLACED, _LABELLED):
        text = pattern.sub(rf"\1{MASK}", text)
    return text
