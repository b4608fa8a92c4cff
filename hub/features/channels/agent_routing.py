"""Which agent hears a message, in which session."""

from hub.core.config.schema import Config
from hub.features.channels.bridge import Incoming
from hub.features.channels.config import ChannelKeys, Match
from hub.features.channels.names_and_ids import clean_id, platform_of


def agent_for(config: Config, channel: str, message: Incoming) -> str:
    """The most specific binding wins, and among equals the first."""
    matching = [
        binding
        for binding in ChannelKeys.of(config).bindings
        if _matches(binding.match, channel, message)
    ]
    best = max(matching, key=lambda binding: _specificity(binding.match), default=None)
    return best.agent_id if best else config.default_agent


def session_for(agent: str, channel: str, message: Incoming) -> str:
    place = f"group:{message.chat}" if message.group else f"direct:{message.sender}"
    thread = f":thread:{message.thread}" if message.thread else ""
    return f"agent:{agent}:{channel.replace('/', ':')}:{place}{thread}"


def _matches(match: Match, channel: str, message: Incoming) -> bool:
    platform, account = platform_of(channel), channel.partition("/")[2] or "default"
    if match.channel != platform or match.account_id not in ("*", account):
        return False
    if (match.guild_id or match.team_id) not in (None, message.server):
        return False
    if match.peer is None:
        return True
    if message.group != (match.peer.kind in ("group", "channel")):
        return False
    peer = message.chat if message.group else message.sender
    return clean_id(platform, match.peer.id) in ("*", peer)


def _specificity(match: Match) -> tuple[bool, ...]:
    return (
        bool(match.peer and match.peer.id != "*"),
        bool(match.peer),
        bool(match.guild_id or match.team_id),
        match.account_id != "*",
    )
