"""The end of someone's access, for everything that was handed out on the strength of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AccessEnded:
    """A browser was signed out, or a chat account was unlinked."""

    holder: str
    """As in `Principal.holder`."""
