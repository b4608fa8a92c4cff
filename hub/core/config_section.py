"""What every part of the config has in common."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, create_model, model_validator
from pydantic.alias_generators import to_camel

from hub.core.errors import suggest
from hub.core.feature_loader import parts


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


class FeatureKeys(Section):
    """Keys that a feature's `config.py` adds to a section of the core. Subclass one kind below."""

    @classmethod
    def of(cls, section: Section) -> Self:
        """The section that these keys were added to, typed so that they can be read."""
        if not isinstance(section, cls):
            raise TypeError(f"{type(section).__name__} does not have the keys of {cls.__name__}.")
        return section


class RootKeys(FeatureKeys):
    """At the top of the config."""


class GatewayKeys(FeatureKeys):
    """In `gateway`."""


class ToolKeys(FeatureKeys):
    """In the top-level `tools`."""


class AgentKeys(FeatureKeys):
    """In `agents.defaults` and in each agent."""


class AgentToolKeys(FeatureKeys):
    """In the top-level `tools` and in an agent's."""


S = TypeVar("S", bound=Section)


def with_feature_keys(kind: type[FeatureKeys]) -> Callable[[type[S]], type[S]]:
    """Decorates a section of the core, which then also has every feature's keys of this kind."""
    added = [
        keys
        for module in parts("config")
        for keys in vars(module).values()
        if isinstance(keys, type) and kind in keys.__bases__ and keys.__module__ == module.__name__
    ]
    return lambda section: _extend(section, added, {})


def with_optional_sections(sections: Mapping[str, type[Section]]) -> Callable[[type[S]], type[S]]:
    """Decorates a section that has a key for each entry of a list, such as each chat app."""
    fields = {name: (kind | None, None) for name, kind in sections.items()}
    return lambda section: _extend(section, [], fields)


def _extend(section: type[S], bases: list[Any], fields: dict[str, Any]) -> type[S]:
    extended = create_model(
        section.__name__,
        __base__=(section, *bases),
        __module__=section.__module__,
        __doc__=section.__doc__,
        **fields,
    )
    return cast(type[S], extended)


def overlay(base: S, top: Section) -> S:
    """`base` with whatever `top` states, section by section."""
    changes: dict[str, object] = {}
    for name in top.model_fields_set & type(base).model_fields.keys():
        below, above = getattr(base, name), getattr(top, name)
        nested = isinstance(below, Section) and isinstance(above, Section)
        changes[name] = overlay(below, above) if nested else above
    return base.model_copy(update=changes)
