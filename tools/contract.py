"""What a tool is: typed arguments, a function, and optionally a guard that may ask first."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Concatenate, Generic, Literal, ParamSpec, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from tools.caller import Call, Record
from tools.short_form import ShortForm

State = Literal["done", "failed", "refused", "stopped", "running", "unknown"]
"""What became of a call. Every surface uses these words, and only "done" means success."""


class Params(BaseModel):
    """A tool's arguments: at once its schema, its validation and its help text.

    Wrap a field in `SkipJsonSchema` to accept it without showing it to the model.
    """

    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        defer_build=True,
    )
    also_takes: ClassVar[tuple[str, ...]] = ()
    """Documented arguments that the schema leaves out. An error about arguments lists them too."""


class File(Record):
    """A file on the hub that belongs to a result or a message."""

    path: Path
    mime: str
    name: str = ""
    for_person: bool = True
    """False for a picture that only helps the model, such as a page's thumbnail."""

    @property
    def is_image(self) -> bool:
        return self.mime in {"image/jpeg", "image/png", "image/webp", "image/gif"}


class Result(Record):
    """Text and pictures go to the model, files to the person, and details to programs."""

    text: str
    files: tuple[File, ...] = ()
    details: dict[str, Any] = Field(default_factory=dict)
    state: State = "done"
    """For a call that has a result and yet did not succeed, such as a command that exits with 1."""


class Unfinished(Result):
    """The work goes on after the call has answered."""

    state: State = "running"
    ending: Callable[[], Awaitable[State]] = Field(exclude=True)
    """Waits for the work, and tells how it ended."""
    ticket: str | None = Field(None, exclude=True)
    """ "KIND:ID", for work that outlasts a restart. Its feature resumes that kind at each start."""


class Ask(Record):
    """Why a call must wait for an owner. It runs only while its guard still says the same."""

    action: str
    """Exactly what would happen, such as the command line."""
    where: str
    why: str
    remember: tuple[str, ...] = ()
    """What "always" stores. The call runs unasked once all are stored; empty means only once."""
    every_run: bool = False
    """It saves an automation, whose steps then run each time without asking."""
    scripts: tuple[str, ...] = ()
    """Fingerprints of the scripts that it runs, which must not change while it waits."""
    secret_output: bool = False
    secret_input: bool = False
    """The audit keeps none of the call's output, or none of its arguments but the path."""


class SecretOutput(str):
    """Lets a call run, like any text from a guard, and keeps its output out of the audit."""


Verdict = Ask | str | None
"""A guard's answer. Anything but an Ask lets the call run; a text says why, for the audit."""


class ToolError(Exception):
    """The call failed. The message says what to try next."""

    def __init__(
        self, message: str, code: str = "tool_error", *, meant: tuple[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.meant = meant
        """A name in the call that does not exist, and the nearest one that does."""


class Unconfirmed(ToolError):
    """The request went out and no answer came, so it may or may not have taken effect."""


class Refused(ToolError):
    """A setting forbids this call, and no approval can change that. Name the setting."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "refused")


@dataclass(frozen=True)
class BoundTool:
    """A tool together with the services it needs; only the dispatcher runs one."""

    name: str
    description: str
    params: type[BaseModel]
    run: Callable[[Any, Call], Awaitable[Result | str]]
    guard: Callable[[Any, Call], Awaitable[Verdict]] | None = None
    schema: dict[str, Any] | None = None
    """Shown to the model in place of the schema of `params`."""
    offered: Callable[[], bool] = lambda: True
    """False keeps a tool that cannot work yet out of the model's prompt."""
    short_forms: Sequence[ShortForm] = ()


A = TypeVar("A", bound=Params)
Needs = ParamSpec("Needs")


@dataclass(frozen=True)
class PolicyNames:
    """The names by which a policy list can mean a tool, besides the tool's own."""

    group: str
    aliases: tuple[str, ...]
    denied_with: str | None
    allowed_with: str | None


class Tool(Generic[A, Needs]):
    """What `@tool` makes of a function."""

    def __init__(
        self,
        run: Callable[Concatenate[A, Call, Needs], Awaitable[Result | str]],
        policy: PolicyNames,
    ) -> None:
        self.name = run.__name__.rstrip("_")
        self.policy = policy
        self._run = run
        self._guard: Callable[Concatenate[A, Call, Needs], Awaitable[Verdict]] | None = None
        self._short_forms: Sequence[ShortForm] = ()

    def shorten(self, *forms: ShortForm) -> None:
        """How a small model is shown this tool. The first form is the most general."""
        self._short_forms = forms

    def guard(self, check: Callable[Concatenate[A, Call, Needs], Awaitable[Verdict]]) -> None:
        """Decorates the check that runs first: it returns a Verdict, or raises Refused."""
        self._guard = check

    def needs(self) -> list[type]:
        """The annotations of its parameters after `args` and `call`."""
        hints = get_type_hints(self._run)
        return [hints[name] for name in list(inspect.signature(self._run).parameters)[2:]]

    def using(self, *needs: Needs.args, **named: Needs.kwargs) -> BoundTool:
        run, check = self._run, self._guard
        first = next(iter(inspect.signature(run).parameters))
        return BoundTool(
            name=self.name,
            description=" ".join((run.__doc__ or "").split()),
            params=get_type_hints(run)[first],
            run=lambda args, call: run(args, call, *needs, **named),
            guard=(lambda args, call: check(args, call, *needs, **named)) if check else None,
            short_forms=self._short_forms,
        )


def tool(
    *,
    group: str,
    aliases: tuple[str, ...] = (),
    denied_with: str | None = None,
    allowed_with: str | None = None,
) -> Callable[[Callable[Concatenate[A, Call, Needs], Awaitable[Result | str]]], Tool[A, Needs]]:
    """Decorates `async def name(args, call, *needs)`; the docstring is the description.

    `denied_with` names a tool whose work this one could do, so denying that denies this too.
    `allowed_with` names a tool that brings this one along when it is allowed.
    """
    return lambda run: Tool(run, PolicyNames(group, aliases, denied_with, allowed_with))
