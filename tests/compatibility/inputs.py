"""Describes what models and commands accept, in the format that `compare.py` explains."""

import argparse
from enum import Enum
from typing import Literal, get_args, get_origin, get_type_hints

ANY = {"type": "any"}
LIMITS = ("ge", "gt", "le", "lt", "min_length", "max_length", "pattern")
WRAPPERS = ("default", "function-after", "function-before", "function-wrap")


class Inputs:
    """Reads pydantic's core schemas, because JSON Schema hides arguments and other spellings."""

    def __init__(self):
        self.objects, self._names, self._definitions = {}, {}, {}

    def of_model(self, model):
        model.model_rebuild()
        return self._shape(model.__pydantic_core_schema__)

    def _shape(self, schema):
        kind = schema["type"]
        limits = {name: schema[name] for name in LIMITS if name in schema}
        if "pattern" in limits:
            limits["pattern"] = getattr(limits["pattern"], "pattern", limits["pattern"])
        if kind == "definitions":
            self._definitions |= {each["ref"]: each for each in schema["definitions"]}
            return self._shape(schema["schema"])
        if kind == "definition-ref":
            return self._shape(self._definitions[schema["schema_ref"]])
        if kind in WRAPPERS:
            # A limit that follows a validator is only noted beside it.
            noted = schema.get("metadata", {}).get("pydantic_js_updates", {})
            late = {name: noted[name] for name in LIMITS if name in noted}
            return [each | late for each in self._shape(schema["schema"])]
        if kind == "nullable":
            return [*self._shape(schema["schema"]), {"type": "none"}]
        if kind == "union":
            choices = (each[0] if isinstance(each, tuple) else each for each in schema["choices"])
            return [option for each in choices for option in self._shape(each)]
        if kind == "literal":
            return [{"type": "choice", "of": list(schema["expected"])}]
        if kind == "enum":
            return [{"type": "choice", "of": [member.value for member in schema["members"]]}]
        if kind in ("list", "tuple", "set", "frozenset"):
            items = schema.get("items_schema", ANY)
            items = items if isinstance(items, list) else [items]
            options = [option for each in items for option in self._shape(each)]
            return [{"type": "list", "items": options, **limits}]
        if kind == "dict":
            parts = (schema.get(f"{part}_schema", ANY) for part in ("keys", "values"))
            keys, items = map(self._shape, parts)
            return [{"type": "map", "keys": keys, "items": items, **limits}]
        if kind == "model":
            return [{"type": "object", "name": self._model(schema)}]
        return [{"type": kind, **limits}]

    def _model(self, schema):
        model = schema["cls"]
        if model in self._names:
            return self._names[model]
        name = self._names[model] = f"{model.__name__}.{len(self._names)}"
        config, inner = schema.get("config", {}), schema["schema"]
        while inner["type"] != "model-fields":
            inner = inner["schema"]
        fields, required = {}, []
        for attribute, field in inner["fields"].items():
            alias = field.get("validation_alias", attribute)
            spellings = [alias] if isinstance(alias, str) else [path[0] for path in alias]
            if config.get("validate_by_name") and attribute not in spellings:
                spellings.append(attribute)
            fields |= dict.fromkeys(spellings, self._shape(field["schema"]))
            if field["schema"]["type"] != "default":
                required.append(spellings)
        is_open = config.get("extra_fields_behavior") != "forbid"
        self.objects[name] = {"fields": fields, "required": required, "open": is_open}
        return name

    def of_command(self, command, name):
        fields, required, position = {}, [], 0
        for param in command.params:
            spellings = [*param.opts, *param.secondary_opts]
            if param.param_type_name == "argument":
                position += 1
                spellings = [f"argument {position}"]
            limits = {"ge": getattr(param, "min", None), "le": getattr(param, "max", None)}
            limits = {limit: bound for limit, bound in limits.items() if bound is not None}
            # From the annotation, because Typer's own description of types changes often.
            annotation = get_type_hints(command.callback)[param.name]
            fields |= dict.fromkeys(spellings, _of_annotation(annotation, limits))
            required += [spellings] * param.required
        for word, inner in getattr(command, "commands", {}).items():
            fields[word] = self.of_command(inner, f"{name} {word}")
        if hasattr(command, "commands") and command.invoke_without_command:
            fields["(no subcommand)"] = [{"type": "none"}]
        return self._object(name, fields, required)

    def of_parser(self, parser, service_actions):
        fields, required, position = {}, [], 0
        for action in parser._actions:
            position += not action.option_strings
            spellings = action.option_strings or [f"argument {position}"]
            value = {"type": "bool" if action.nargs == 0 else "str"}
            if action.choices:
                value = {"type": "choice", "of": list(action.choices)}
            many = isinstance(action, argparse._AppendAction) or action.nargs in ("*", "+")
            fields |= dict.fromkeys(spellings, _repeated(value, many))
            required += [spellings] * (action.required and action.nargs not in ("*", "?"))
        fields["service"] = [{"type": "choice", "of": list(service_actions)}]
        return self._object(parser.prog, fields, required)

    def _object(self, name, fields, required):
        self.objects[name] = {"fields": fields, "required": required, "open": False}
        return [{"type": "object", "name": name}]


def _of_annotation(annotation, limits):
    inner = [each for each in get_args(annotation) if each is not type(None)]
    if get_origin(annotation) is Literal:
        return [{"type": "choice", "of": inner}]
    if get_origin(annotation) is list:
        return _repeated(*_of_annotation(inner[0], limits), many=True)
    if inner:
        return _of_annotation(inner[0], limits)
    if issubclass(annotation, Enum):
        return [{"type": "choice", "of": [member.value for member in annotation]}]
    return [{"type": annotation.__name__ if annotation in (bool, int, float) else "str", **limits}]


def _repeated(value, many):
    return [value, {"type": "list", "items": [value]}] if many else [value]
