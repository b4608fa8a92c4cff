"""Principals for programs that are not owners and have only what config opts in."""

from collections.abc import Sequence

from hub.core.config.schema import Config
from hub.core.policy.names import BUILT_IN, opens
from tools.caller import Principal


def guest(surface: str, sender: str, tools: Sequence[str], config: Config) -> Principal:
    """The ceiling holds even where the agent's profile opens more to everyone who may chat."""
    named = {tool for tool in tools if "__" in tool}
    granted = frozenset(tool for tool in (*BUILT_IN, *named) if opens(tools, tool))
    return Principal(
        surface=surface,
        sender=sender,
        language="en" if config.language == "auto" else config.language,
        grants=granted,
        ceiling=granted | {"session_status"},
    )
