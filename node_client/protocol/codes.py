"""Pairing codes: 80 random bits that a person can read out and type."""

import secrets
import unicodedata

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
LENGTH = 16
LIFETIME_SECONDS = 600
_LOOKALIKES = str.maketrans("OIL", "011")


def new_code() -> str:
    return _grouped("".join(secrets.choice(ALPHABET) for _ in range(LENGTH)))


def parse_code(typed: str) -> str:
    """The code in its printed form. Raises ValueError, whose message never repeats the code."""
    if len(typed) > 1000:
        raise ValueError(f"A pairing code has {LENGTH} characters, but this is a long text.")
    text = unicodedata.normalize("NFKC", typed).upper().translate(_LOOKALIKES)
    # Pd is every kind of dash; Cf covers the invisible marks that copying from a chat adds.
    kept = [c for c in text if not c.isspace() and unicodedata.category(c) not in ("Pd", "Cf")]
    if stray := next((c for c in kept if c not in ALPHABET), None):
        raise ValueError(f"A pairing code never contains {stray!r}. Check it and type it again.")
    if len(kept) != LENGTH:
        raise ValueError(
            f"A pairing code has {LENGTH} characters (XXXX-XXXX-XXXX-XXXX), "
            f"but this one has {len(kept)}."
        )
    return _grouped("".join(kept))


def secret_of(code: str) -> bytes:
    return parse_code(code).replace("-", "").encode()


def _grouped(characters: str) -> str:
    return "-".join(characters[start : start + 4] for start in range(0, LENGTH, 4))
