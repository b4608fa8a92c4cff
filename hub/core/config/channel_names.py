"""Channel names, and the many ways in which people write an account's id."""

import re

PERSON_IDS = {
    "telegram": r"\d+",
    "slack": r"[UW][A-Z0-9]+",
    "discord": r"\d+",
    "whatsapp": r"\+\d{6,15}|\d+@lid",
    "matrix": r"@[^\s:]+:\S+",
    "mqtt": r"[^/+#\s]+",
}


def platform_of(channel: str) -> str:
    return channel.partition("/")[0]


def config_path(channel: str) -> str:
    return f"channels.{channel.replace('/', '.accounts.')}"


def clean_id(platform: str, written: str) -> str:
    """An id as the platform's bridge reports it."""
    text = re.sub(rf"(?i)^({platform}:|tg:)?(user:)?", "", written.strip())
    if platform == "whatsapp":
        number = re.sub(r"[\s().-]", "", text.removesuffix("@s.whatsapp.net")).removeprefix("+")
        return f"+{number}" if number.isdigit() else text
    if platform in ("slack", "discord"):
        text = re.sub(r"^<[@#]!?(\w+)>$", r"\1", text)
    if platform in ("telegram", "discord") and re.fullmatch(r"[A-Za-z_][\w.]*", text):
        return f"@{text}"
    return text


def is_listed(platform: str, entries: tuple[str, ...], *ids: str) -> bool:
    wanted = {one.casefold() for one in ids}
    return any(clean_id(platform, entry).casefold() in wanted for entry in entries)
