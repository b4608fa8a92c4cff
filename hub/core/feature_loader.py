"""Finds the parts of the features, as a host finds its plugins. The core imports no feature.

A feature is a package listed in `hub.features.FEATURES`. Each of its parts is optional:

- `__init__.py` imports nothing. It may list `TOOLS`, the `SURFACES` from which its requests come,
  those of them that are `PHONE_NUMBER_SURFACES`, and the config keys that are `READ_AT_START` only.
- `config.py` has its config keys, and `cli.py` its commands. Neither loads an SDK.
- `setup.py` starts it in a running hub and adds its routes.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal

_PACKAGE = "hub.features"


@cache
def features() -> tuple[ModuleType, ...]:
    return tuple(import_module(f"{_PACKAGE}.{name}") for name in import_module(_PACKAGE).FEATURES)


def listed(
    what: Literal["TOOLS", "SURFACES", "PHONE_NUMBER_SURFACES", "READ_AT_START"],
) -> tuple[str, ...]:
    return tuple(entry for feature in features() for entry in getattr(feature, what, ()))


@cache
def parts(kind: Literal["config", "cli", "setup"]) -> tuple[ModuleType, ...]:
    names = (f"{feature.__name__}.{kind}" for feature in features())
    return tuple(import_module(name) for name in names if find_spec(name))
