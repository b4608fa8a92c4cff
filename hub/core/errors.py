"""Mistakes that a person can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class HubError(Exception):
    """Shown as it is, with no traceback. The message says what to do next."""


class ConfigError(HubError):
    """The config file cannot be used."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence with the nearest choice, or else with all of them."""
    known = {choice.lower(): choice for choice in choices}
    if near := get_close_matches(word[:200].lower(), known, n=1):
        return f'Did you mean "{known[near[0]]}"?'
    return f"Choose from: {', '.join(sorted(known.values())) or '(none)'}."
