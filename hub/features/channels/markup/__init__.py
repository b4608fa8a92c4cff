"""Markdown in, each platform's own dialect out, in parts that fit its limit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MessagePart:
    """One message."""

    markup: str
    plain: str
    """The same words unstyled, for a platform that refuses the markup."""
