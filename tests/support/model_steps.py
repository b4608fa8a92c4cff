"""What the scripted model can be told to do."""

import itertools
import json
from dataclasses import dataclass, field

_ids = itertools.count(1)


@dataclass
class Call:
    name: str
    arguments: str
    id: str = field(default_factory=lambda: f"call_{next(_ids)}")


def call(tool, /, **arguments):
    return Call(tool, json.dumps(arguments))


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    body: object = None
    """The whole body, where a provider's is not the usual one."""


@dataclass
class CutOff:
    """A reply that ends at the length limit."""

    reply: object


@dataclass
class Broken:
    """A reply whose connection drops after this text."""

    text: str


@dataclass
class Think:
    """Reasoning, as one part of a reply."""

    text: str


@dataclass
class Ends:
    """A reply with this finish reason. With None, the stream closes cleanly without one."""

    reply: object
    reason: str | None


@dataclass
class Raw:
    """A stream of exactly these strings, with a pause after each. It may be endless."""

    pieces: object
    pause: float = 0
