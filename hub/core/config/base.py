"""What every part of the config has in common."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from hub.core.errors import suggest


class Section(BaseModel):
    """Keys are camelCase in the file. An unknown key is an error that names the nearest one."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict) and cls.model_config.get("extra") == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            unknown = [
                f'unknown key "{key}". {suggest(key, known)}' for key in data if key not in known
            ]
            if unknown:
                raise ValueError(" Also: ".join(unknown))
        return data


S = TypeVar("S", bound=Section)


def overlay(base: S, top: Section) -> S:
    """`base` with whatever `top` states, section by section."""
    changes: dict[str, object] = {}
    for name in top.model_fields_set & type(base).model_fields.keys():
        below, above = getattr(base, name), getattr(top, name)
        nested = isinstance(below, Section) and isinstance(above, Section)
        changes[name] = overlay(below, above) if nested else above
    return base.model_copy(update=changes)
