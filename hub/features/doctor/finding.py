"""What a check is given, and what it reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from hub.core.config.schema import Config
from hub.core.config.settings import Settings
from hub.core.home import Home
from hub.core.status import Health

Level = Literal["ok", "warn", "fail", "skip"]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    text: str
    """For a warning or a failure, it ends with the fix."""


@dataclass(frozen=True)
class CheckContext:
    home: Home
    settings: Settings
    live: Mapping[str, Health] | None
    """What the running hub says of its parts; None if no hub runs."""

    @property
    def config(self) -> Config:
        return self.settings.current
