"""Who may see what the owner keeps to themselves."""

from hub.core.config.schema import Config
from tools.caller import Caller


def is_owner_alone(caller: Caller) -> bool:
    """An owner in a group does not count: everyone there reads the answer."""
    return caller.principal.owner and not caller.address.group


def sees_private(caller: Caller, config: Config) -> bool:
    return is_owner_alone(caller) or config.agent(caller.agent).settings.share_memory
