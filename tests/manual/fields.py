"""Describes the fields of pydantic models in words: their types, limits and defaults."""

import json
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AliasChoices, BaseModel

_SIMPLE = {bool: "true or false", int: "whole number", float: "number", Any: "anything"}
_LISTS = (list, tuple, set, frozenset)


def is_model(kind):
    return isinstance(kind, type) and not get_args(kind) and issubclass(kind, BaseModel)


def fields_of(model):
    """Each field with the name that users write, and with the class and name that declare it."""
    model.model_rebuild()
    for name, field in model.model_fields.items():
        owner = next(c for c in model.__mro__ if name in vars(c).get("__annotations__", {}))
        yield field.alias or name, field, (owner, name)


def models_in(kind):
    """The models within a type, each with the path that leads to it: nothing, .NAME or []."""
    if is_model(kind):
        yield kind, ""
    origin = get_origin(kind)
    step = ".NAME" if origin in (dict, Mapping) else "[]" if origin in _LISTS else ""
    for part in get_args(kind):
        yield from ((model, step + path) for model, path in models_in(part))


def takes(field):
    bounds = {
        name: getattr(rule, name)
        for rule in field.metadata
        for name in ("ge", "gt", "le", "max_length")
        if getattr(rule, name, None) is not None
    }
    words = _type_in_words(field.annotation)
    # A bound this large only keeps arithmetic safe.
    if bounds.get("le", 1e9) < 1e9:
        least = f"from {_number(bounds['ge'])} " if "ge" in bounds else "up "
        words += f" {least}to {_number(bounds['le'])}"
    if "max_length" in bounds:
        unit = "characters" if words == "text" else "items"
        words += f", up to {bounds['max_length']:,} {unit}"
    return words


def default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, BaseModel) or value in (None, "", (), [], {}):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return f"`{json.dumps(sorted(value) if isinstance(value, set | frozenset) else value)}`"


def other_names(name, field):
    alias = field.validation_alias
    return [c for c in alias.choices if c != name] if isinstance(alias, AliasChoices) else []


def _number(value):
    return f"{int(value) if value == int(value) else value:,}"


def _type_in_words(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _type_in_words(parts[0])
    if origin is Literal:
        return ", ".join(
            f"`{p if isinstance(p, str) else json.dumps(p)}`" for p in parts if p != ""
        )
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(_type_in_words(p) for p in parts if p is not NoneType))
    if origin in _LISTS:
        return f"list of {_type_in_words(parts[0])}" if get_origin(parts[0]) is Literal else "list"
    if origin in (dict, Mapping) or is_model(kind):
        return "object"
    return _SIMPLE.get(kind, "text")
