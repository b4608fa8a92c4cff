"""A tool as a small model is shown it, for one kind of request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Mentions = Mapping[str, Sequence[str]]
"""What a message names, by kind: {"node": ["desk"], "time": ["in 20 minutes"]}."""


@dataclass(frozen=True)
class Argument:
    description: str = ""
    choices: Sequence[object] = ()
    mention: str = ""
    """The kind of thing that it names. Those in the message become its choices."""
    optional: bool = False
    """With `mention`, it is shown only if the message names such a thing."""
    schema: Mapping[str, Any] = field(default_factory=lambda: {"type": "string"})


def one_of(*choices: str) -> Argument:
    return Argument(choices=choices)


TRUE = Argument(choices=(True,), schema={"type": "boolean"})


@dataclass(frozen=True)
class ShortForm:
    """Its arguments are some of the tool's own, so a call is judged like any other.

    A cue is parts joined by ` + `, all of which must hold. `a|b c` is any of these phrases, `^a`
    is one at the start of a clause, `@node` is a mention, `?` is a question, and `!` negates.
    """

    description: str
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    cues: Sequence[str] = ()
    """Wordings that plainly ask for this."""
    hints: Sequence[str] = ()
    """Wordings that may."""
    changes: bool = False
    """It is then not offered for a question."""
    quotes: bool = False
    """The rest of the request is its content, as in "remind me to lock the door"."""
    after: Sequence[str] = ()
    """Tools that a model may need first."""

    def parameters(self, mentions: Mentions) -> dict[str, Any]:
        properties, required = {}, []
        for name, argument in self.arguments.items():
            named = mentions.get(argument.mention, ())
            if argument.optional and argument.mention and not named:
                continue
            schema = dict(argument.schema)
            if choices := named or argument.choices:
                schema["enum"] = list(choices)
            if argument.description:
                schema["description"] = argument.description
            properties[name] = schema
            if named or not argument.optional:
                required.append(name)
        return {"type": "object", "properties": properties, "required": required}
