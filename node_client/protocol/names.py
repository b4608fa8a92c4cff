"""Node names, in any script. Nothing invisible may tell two of them apart."""

import re
import unicodedata

MAX_NAME_LENGTH = 64
_SHAPING = "\u200c\u200d\ufe0f"
"""Invisible, but Persian, Indic scripts and emoji are spelt with them."""
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
"""Fillers and selectors that show nothing, though they are not format characters."""


def clean_name(name: str) -> str:
    """As one printable line, without the marks that copying adds. Raises ValueError."""
    name = " ".join(unicodedata.normalize("NFC", _visible(name, keep=_SHAPING)).split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValueError("A node's name cannot hold control characters.")
    if not folded(name) or len(name) > MAX_NAME_LENGTH:
        raise ValueError(
            f"A node's name has 1 to {MAX_NAME_LENGTH} visible characters, such as Kitchen."
        )
    return name


def folded(name: str) -> str:
    """The form in which names are compared."""
    return " ".join(unicodedata.normalize("NFKC", _visible(name)).casefold().split())


def _visible(text: str, keep: str = "") -> str:
    return "".join(
        c for c in text if c in keep or not (unicodedata.category(c) == "Cf" or _BLANK.match(c))
    )
