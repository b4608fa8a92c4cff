"""Matrix as a channel: its config keys and its ids."""

from hub.features.channels.account import Account, HttpUrl, Trimmed
from hub.features.channels.platform import Platform


class MatrixAccount(Account):
    required = ("homeserver", "access_token")
    group_id = r"!\S+"
    homeserver: HttpUrl = ""
    access_token: Trimmed = ""


PLATFORM = Platform(
    account=MatrixAccount,
    bridge="hub.features.channels.bridges.matrix:MatrixBridge",
    person_id=r"@[^\s:]+:\S+",
    example_id="@name:server",
)
