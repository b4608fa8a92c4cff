"""The comparison fails on each kind of break, and passes each kind of addition."""

from typing import Annotated, Literal

import pytest
import typer
from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, create_model
from pydantic.json_schema import SkipJsonSchema
from typer.main import get_command

from tests.compatibility.compare import (
    changed_results,
    missing_names,
    narrowed_inputs,
    result_fields,
)
from tests.compatibility.inputs import Inputs
from tests.compatibility.versions import recorded


def model(name="Args", extra="forbid", **fields):
    return create_model(name, __config__=ConfigDict(extra=extra), **fields)


def key(annotation, **limits):
    return model(key=(annotation, Field(None, **limits)))


def command(function):
    app = typer.Typer(add_completion=False)
    app.command()(function)
    return get_command(app)


def described(thing):
    inputs = Inputs()
    shape = inputs.of_model(thing) if isinstance(thing, type) else inputs.of_command(thing, "it")
    return {"roots": {"it": shape}, "objects": inputs.objects}


@command
def roomy(count: int = 1, mode: Literal["a", "b"] = "a", quiet: bool = False): ...


@command
def cramped(name: str, count: int = 1, mode: Literal["a"] = "a"): ...


CONVERTED = Annotated[int, BeforeValidator(int)]
NARROWINGS = [
    (key(int), model(), "it > key is gone"),
    (key(SkipJsonSchema[int]), model(), "it > key is gone"),
    (key(int, validation_alias=AliasChoices("key", "k")), key(int), "it > k is gone"),
    (key(list[key(int)]), key(list[model()]), "it > key > (items) > key is gone"),
    (key(dict[str, float]), key(dict[str, int]), "it > key > (items) no longer takes any float"),
    (key(str | None), key(str), "it > key no longer takes any none"),
    (key(str | list[str]), key(str), "it > key no longer takes any list"),
    (key(str), key(Literal["a"]), "it > key no longer takes any str"),
    (key(Literal["a", "b"]), key(Literal["a"]), "it > key no longer takes 'b'"),
    (key(int, le=10), key(int, le=9), "it > key has a narrower range"),
    (key(float, ge=0), key(float, gt=0), "it > key has a narrower range"),
    (key(CONVERTED), key(CONVERTED, ge=1), "it > key has a narrower range"),
    (key(str), key(str, max_length=9), "it > key must be shorter"),
    (key(list[str]), key(list[str], min_length=1), "it > key must be longer"),
    (key(str), key(str, pattern="^a"), "it > key has another pattern"),
    (key(int), model(key=(int, ...)), "it > key is now required"),
    (model(extra="ignore"), model(), "it now refuses unknown keys"),
]


@pytest.mark.parametrize(("wide", "narrow", "problem"), NARROWINGS)
def test_a_narrowing_fails_and_its_reverse_passes(wide, narrow, problem):
    assert narrowed_inputs(described(wide), described(narrow)) == [problem]
    assert narrowed_inputs(described(narrow), described(wide)) == []


def test_a_class_may_be_renamed():
    before, after = model("Before", key=(int, 1)), model("After", key=(int, 1))

    assert narrowed_inputs(described(before), described(after)) == []


def test_a_command_may_not_lose_a_flag_or_a_choice_or_need_more():
    assert narrowed_inputs(described(roomy), described(cramped)) == [
        "it > --mode no longer takes 'b'",
        "it > --quiet is gone",
        "it > --no-quiet is gone",
        "it > argument 1 is now required",
    ]


def test_a_loss_deep_in_a_recorded_release_is_found(release):
    old = recorded(release, "accepts")["inputs"]
    assert narrowed_inputs(old, old) == []

    for name, entry in list(old["objects"].items())[::7]:
        for lost in list(entry["fields"])[:1]:
            fields = {key: shape for key, shape in entry["fields"].items() if key != lost}
            new = old | {"objects": old["objects"] | {name: entry | {"fields": fields}}}
            assert narrowed_inputs(old, new)[0].endswith(f"> {lost} is gone"), name


def test_a_name_may_be_added_but_not_removed():
    assert missing_names(["route GET /a"], ["route POST /a"]) == ["route GET /a is gone"]
    assert missing_names(["route GET /a"], ["route GET /a", "route GET /b"]) == []


@pytest.mark.parametrize(
    ("old", "new", "problems"),
    [
        ({"a": [{"b": 1}]}, {"a": [{"b": 2.5, "c": 1}], "d": 1}, []),
        ({"a": None}, {"a": "text"}, []),
        ({"a": [{"b": 1}]}, {"a": [{"c": 1}]}, ["call: .a[].b is gone"]),
        ({"a": 1}, {"a": "1"}, ["call: .a was number and is text"]),
        ({"a": 1}, {"a": None}, ["call: .a was number and is null"]),
    ],
)
def test_a_result_may_gain_fields_but_not_lose_or_change_one(old, new, problems):
    old, new = ({"call": {p: [kind] for p, kind in result_fields(each)}} for each in (old, new))

    assert changed_results(old, new) == problems
