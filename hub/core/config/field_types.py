"""Kinds of value that several features' config keys take."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

HomePath = Annotated[str, AfterValidator(lambda path: str(Path(path).expanduser()))]
Lower = Annotated[str, AfterValidator(lambda name: name.strip().lower())]
