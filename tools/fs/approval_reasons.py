"""Why a call waits for an owner, in the words that the owner reads."""

from enum import Enum
from typing import NamedTuple

from tools.caller import Principal
from tools.translation import Strings

STRINGS = Strings(__file__)


class ReasonKind(Enum):
    CREDENTIALS = STRINGS["credentials"]
    CREDENTIALS_BELOW = STRINGS["credentials_below"]
    LISTS_MEDIA = STRINGS["lists_media"]
    GUEST_OUTSIDE = STRINGS["guest_outside"]
    TOO_MANY_FILES = STRINGS["too_many_files"]
    WRITES_OUTSIDE = STRINGS["writes_outside"]
    WRITES_PROTECTED = STRINGS["writes_protected"]
    WRITES_INSTRUCTIONS = STRINGS["writes_instructions"]
    NOT_READ_ONLY = STRINGS["not_read_only"]
    OPTION = STRINGS["option"]
    REDIRECT = STRINGS["redirect"]
    UNCLEAR = STRINGS["unclear"]
    ENVIRONMENT = STRINGS["environment"]
    SECRET_VARIABLE = STRINGS["secret_variable"]
    OTHER_USER = STRINGS["other_user"]
    PLANTED = STRINGS["planted"]
    OTHER_SHELL = STRINGS["other_shell"]
    NOT_LISTED = STRINGS["not_listed"]
    ALWAYS = STRINGS["always"]
    INPUT = STRINGS["input"]
    LEAVES_SANDBOX = STRINGS["leaves_sandbox"]

    def of(self, subject: object) -> "Reason":
        return Reason(self, brief(visible(str(subject))))


class Reason(NamedTuple):
    why: ReasonKind
    subject: str

    @property
    def shows_secrets(self) -> bool:
        return self.why in (
            ReasonKind.CREDENTIALS,
            ReasonKind.CREDENTIALS_BELOW,
            ReasonKind.SECRET_VARIABLE,
        )

    def told_to(self, principal: Principal) -> str:
        return principal.say(self.why.value, subject=self.subject)


def brief(text: str) -> str:
    return text if len(text) <= 200 else text[:200] + "…"


def visible(text: str) -> str:
    """Spells out control and direction characters, which could disguise what is shown."""
    return "".join(
        char if char.isprintable() or char in "\n\t\u3000" else ascii(char)[1:-1] for char in text
    )
