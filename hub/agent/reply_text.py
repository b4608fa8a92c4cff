"""What of a model's reply is meant for the person."""

SILENCE_TOKENS = ("NO_REPLY", "HEARTBEAT_OK")
# The most that may stand beside HEARTBEAT_OK in a reply that is not delivered.
_QUIET_REMARK = 300


def for_person(text: str) -> str | None:
    """The text to deliver, or None if the model chose to say nothing."""
    rest = text.removeprefix("HEARTBEAT_OK").removesuffix("HEARTBEAT_OK")
    if text == "NO_REPLY" or (rest != text and len(rest) <= _QUIET_REMARK):
        return None
    return text
