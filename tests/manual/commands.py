"""Lays out the command lines. The meanings are their own --help texts."""

from argparse import SUPPRESS
from pathlib import Path
from typing import Literal, get_args, get_origin

from typer.core import TyperArgument

from tests.manual.tables import MeaningsError, table_row

# argparse hides the node's two actions, which its help describes in free text.
_NODE = """## `nodehub-node`

Lends this computer to a hub. It pairs if it must, and then serves until you stop it. \
`nodehub-node join CODE` pairs with a code or link from the hub. `nodehub-node service` takes \
`install`, `uninstall`, `status` or `show`. [Nodes](nodes.md#the-nodes-options) explains how \
options are remembered."""


def render(hub_command, node_parser):
    options = [
        (
            " ".join(filter(None, [action.option_strings[-1], _value(action)])),
            _sentence(action.help),
        )
        for action in node_parser._actions
        if action.help != SUPPRESS and action.dest != "help"
    ]
    return "\n\n".join([*_command(hub_command, "nodehub"), _NODE, _table(options, "nodehub-node")])


def _sentence(text):
    return text and f"{text[0].upper()}{text[1:]}."


def _value(action):
    if action.nargs == 0:
        return ""
    return action.metavar or "|".join(action.choices or [action.dest.upper()])


def _command(command, name):
    yield f"## `{name}`"
    yield " ".join(command.help.split())
    if params := [_param(p) for p in command.params if not getattr(p, "hidden", False)]:
        yield _table(params, name)
    for child_name, child in sorted(getattr(command, "commands", {}).items()):
        if not child.hidden:
            yield from _command(child, f"{name} {child_name}")


def _param(param):
    kind = param.type_descriptor.annotation
    choices = "|".join(get_args(kind)) if get_origin(kind) is Literal else ""
    value = choices or (param.metavar or _placeholder(param, kind)).upper()
    if isinstance(param, TyperArgument):
        written = value if param.required or value.startswith("[") else f"[{value}]"
    else:
        written = ", ".join([*param.opts, *param.secondary_opts])
        written += "" if param.is_flag else f" {value}"
    meaning = param.help
    if meaning and param.default and type(param.default) in (str, int):
        meaning += f" The default is `{param.default}`."
    return written, meaning


def _placeholder(param, kind):
    """An option's name is already there to read, so its placeholder says what kind of value."""
    if not isinstance(param, TyperArgument):
        if _holds(kind, Path):
            return "path"
        if _holds(kind, int):
            return "number"
    return param.name


def _holds(kind, wanted):
    return kind is wanted or any(_holds(inner, wanted) for inner in get_args(kind))


def _table(params, command):
    lines = ["| Argument | Meaning |", "|---|---|"]
    for written, meaning in params:
        if not meaning:
            raise MeaningsError(f"Give {written} of {command} a help text.")
        text = " ".join(meaning.split())
        lines.append(table_row([f"`{written}`", text]))
    return "\n".join(lines)
