"""What people read, in their language. Each package keeps its own `strings/<language>.json`."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


@dataclass(frozen=True, slots=True)
class Text:
    """One entry of a catalogue, before anyone's language is known."""

    module: str
    key: str

    def render(self, language: Language, /, **values: object) -> str:
        """Fills each `{name}`. Values go in as they are, so braces in them stay text."""
        return _catalogue(Path(self.module).parent, language)[self.key].format_map(values)


@dataclass(frozen=True, slots=True)
class Strings:
    """The catalogues beside a module, as `Strings(__file__)`. They are read on first use."""

    module: str

    def __getitem__(self, key: str) -> Text:
        return Text(self.module, key)


def read_catalogue(folder: Path, language: Language) -> dict[str, str]:
    texts: dict[str, str] = json.loads((folder / "strings" / f"{language}.json").read_bytes())
    return texts


_catalogue = cache(read_catalogue)
