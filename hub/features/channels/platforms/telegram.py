"""Telegram as a channel: its config keys and its ids."""

from hub.features.channels.account import Account, HttpUrl, Trimmed
from hub.features.channels.platform import Platform, mark_username


class TelegramAccount(Account):
    required = ("bot_token",)
    bot_token: Trimmed = ""
    api_root: HttpUrl = "https://api.telegram.org"


PLATFORM = Platform(
    account=TelegramAccount,
    bridge="hub.features.channels.bridges.telegram:TelegramBridge",
    person_id=r"\d+",
    group_target=r"-\d+|@\w+",
    tidy_id=mark_username,
)
