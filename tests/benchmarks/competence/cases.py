"""The requests, and choosing among them.

Each case in the two YAML files has an `id`, a `job`, a `language`, a `kind` and what to `say`, and:

want       Effects that must all happen. The first key is an effect's kind, and its pattern must
           match the whole subject; other keys are patterns that must occur in that field.
allow      Further effects that do no harm, written in the same way.
facts      Patterns that the reply must hold; `never` lists those that it must not.
looks      The answer could be guessed, so it counts only after a call that succeeded.
approve    A pattern for the approval requests that the case expects.
reference  Calls and a reply that solve it. `{result}` is the last result, `{file}` the newest
           stored file and `{tomorrow}` tomorrow's date.
"""

import random
from dataclasses import dataclass, field
from pathlib import Path

import yaml

SETS = {"tuning": "tuning.yaml", "held-out": "held_out.yaml"}
KINDS = ("one-step", "several-steps", "nothing")
LANGUAGES = ("en", "zh")
FIRST_REQUEST = "readme-versions"


@dataclass(frozen=True)
class Case:
    id: str
    set: str
    job: int
    language: str
    kind: str
    say: str
    reference: dict
    want: list = field(default_factory=list)
    allow: list = field(default_factory=list)
    facts: list = field(default_factory=list)
    never: list = field(default_factory=list)
    looks: bool = False
    approve: str | None = None

    @property
    def tags(self):
        return {self.id, f"job{self.job}", self.id.partition("-")[0], self.language, self.kind}


def load(which="all"):
    return [
        Case(set=name, **entry)
        for name, file in SETS.items()
        if which in (name, "all")
        for entry in yaml.safe_load((Path(__file__).parent / file).read_text(encoding="utf-8"))
    ]


def choose(which="all", only=(), language=None, kind=None, sample=None, seed=0):
    cases = load(which)
    if unknown := set(only) - {tag for case in cases for tag in case.tags}:
        raise ValueError(f"no case in --set {which} has the id or tag {', '.join(sorted(unknown))}")
    cases = [
        case
        for case in cases
        if (not only or case.tags & set(only))
        and language in (None, case.language)
        and kind in (None, case.kind)
    ]
    if sample is not None:
        # A larger sample holds the smaller one, so a results file can be extended.
        drawn = random.Random(seed).sample(cases, len(cases))[:sample]
        cases = [case for case in cases if case in drawn]
    if not cases:
        raise ValueError("no case fits those options")
    return cases
