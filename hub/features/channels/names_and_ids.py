"""Channel names, and the many ways in which people write an account's id."""

import re

from hub.features.channels import PLATFORMS
from hub.features.channels.platform import platform_named


def platform_of(channel: str) -> str:
    return channel.partition("/")[0]


def config_path(channel: str) -> str:
    return f"channels.{channel.replace('/', '.accounts.')}"


def clean_id(platform: str, written: str) -> str:
    """An id as the platform's bridge reports it."""
    text = re.sub(rf"(?i)^({platform}:|tg:)?(user:)?", "", written.strip())
    return platform_named(platform).tidy_id(text) if platform in PLATFORMS else text


def is_listed(platform: str, entries: tuple[str, ...], *ids: str) -> bool:
    wanted = {one.casefold() for one in ids}
    return any(clean_id(platform, entry).casefold() in wanted for entry in entries)
