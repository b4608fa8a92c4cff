"""Finds config rules about a person that could never match, such as a deny for "@username"."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, ValidationError
from pydantic_core import InitErrorDetails

from hub.core.config.channel_names import PERSON_IDS, clean_id

Place = tuple[str | int, ...]
_EXAMPLES = {
    "slack": "U0123",
    "whatsapp": "+15550100",
    "matrix": "@name:server",
    "mqtt": "doorbell",
}


def refuse_names_for_ids(config: BaseModel) -> None:
    """People can change a username, and so shed a rule or take over another's."""
    mistakes = [
        InitErrorDetails(
            type="value_error", loc=place, input=who, ctx={"error": _advice(platform, who)}
        )
        for place, platform, who in _people_named(config)
        if platform in PERSON_IDS and not re.fullmatch(PERSON_IDS[platform], who, re.IGNORECASE)
    ]
    if mistakes:
        raise ValidationError.from_exception_data("config", mistakes)


def _advice(platform: str, who: str) -> ValueError:
    return ValueError(
        f'"{who}" is no {platform} id, so this would never apply. Write the id in its place, such '
        f"as {_EXAMPLES.get(platform, 12345)}. The person gets theirs by sending /whoami, and "
        "`nodehub channels` shows those who were turned away."
    )


def _people_named(config: BaseModel) -> Iterator[tuple[Place, str, str]]:
    """Each as the rule would compare it with a sender's id."""
    for place, value in _walk(config, ()):
        match place:
            case ("commands", "ownerAllowFrom", int()):
                platform, _, who = str(value).partition(":")
                yield place, platform, clean_id(platform, who)
            case ("channels", str(platform), *_, "dms", str(who)) if who != "*":
                yield place, platform, clean_id(platform, who)
            case ("bindings", int(), "match") if (peer := vars(value)["peer"]) and peer.id != "*":
                if peer.kind in ("direct", "dm"):
                    platform = vars(value)["channel"]
                    yield (*place, "peer", "id"), platform, clean_id(platform, peer.id)
            case (*_, "toolsBySender", str(key)):
                platform, _, who = key.partition(":")
                if platform == "id" and re.fullmatch(r"@[\w.]+", who):
                    platform = "telegram"
                if "*" not in who or (who.startswith("@") and platform != "matrix"):
                    yield place, platform, who


def _walk(value: object, place: Place) -> Iterator[tuple[Place, object]]:
    yield place, value
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if name in value.model_fields_set:
                yield from _walk(getattr(value, name), (*place, field.alias or name))
    elif isinstance(value, dict | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(inner, (*place, key))
