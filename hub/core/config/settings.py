"""The config in force. Edits apply at once, and a bad edit keeps the last good config."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic.alias_generators import to_snake

from hub.core.bus.events import Events
from hub.core.config import secrets
from hub.core.config.loading import load
from hub.core.config.schema import Config
from hub.core.errors import ConfigError
from hub.core.feature_loader import listed
from hub.core.home import Home

log = logging.getLogger(__name__)
_READ_AT_START = (
    "gateway.port",
    "gateway.bind",
    "gateway.http.allowLan",
    *listed("READ_AT_START"),
)


@dataclass(frozen=True)
class ConfigChanged:
    old: Config
    new: Config


@dataclass(frozen=True)
class ConfigRejected:
    problem: str


class Settings:
    def __init__(self, home: Home, path: Path, events: Events) -> None:
        self.path = path
        self.env_file = home.env
        self.problem: str | None = None
        """Why the file on disk is not the config in force."""
        self._home = home
        self._events = events
        self._more_secrets: set[str] = set()
        self._stamp = self._read_stamp()
        self._loaded = load(path, home.env)
        self._at_start = self._loaded.config

    @property
    def current(self) -> Config:
        return self._loaded.config

    @property
    def env(self) -> Mapping[str, str]:
        """The environment and the `.env` file, which never enters `os.environ`."""
        return self._loaded.env

    @property
    def secrets(self) -> frozenset[str]:
        return self._loaded.secrets | self._more_secrets

    @property
    def warnings(self) -> list[str]:
        waiting = [
            key for key in _READ_AT_START if _dig(self._at_start, key) != _dig(self.current, key)
        ]
        restart = [f"Restart the hub to apply {key}." for key in waiting]
        return [*self._loaded.warnings, *restart]

    def add_secret(self, value: str) -> None:
        """Mask a secret that does not come from the config."""
        self._more_secrets |= secrets.find_secrets({"secret": value})

    def mask(self, text: str) -> str:
        return secrets.mask(text, self.secrets)

    def workspace(self, agent: str) -> Path:
        return self._home.root / Path(self.current.agent(agent).workspace).expanduser()

    def refresh(self) -> None:
        """Apply an edit if there was one. Cheap enough to call before every decision."""
        stamp = self._read_stamp()
        if stamp == self._stamp:
            return
        self._stamp, old = stamp, self.current
        try:
            self._loaded = load(self.path, self._home.env)
        except ConfigError as error:
            is_news, self.problem = str(error) != self.problem, str(error)
            log.error("%s\nThe last good config stays in force.", error)
            if is_news:
                self._events.publish(ConfigRejected(self.problem))
            return
        self.problem = None
        log.info("Reloaded %s", self.path)
        for warning in self.warnings:
            log.warning("%s", warning)
        self._events.publish(ConfigChanged(old, self.current))

    def _read_stamp(self) -> list[tuple[int, ...]]:
        stamps: list[tuple[int, ...]] = []
        for path in (self.path, self._home.env):
            try:
                stat = path.stat()
                stamps.append((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino))
            except OSError:
                stamps.append(())
        return stamps


def _dig(value: object, path: str) -> object:
    for name in path.split("."):
        value = getattr(value, to_snake(name), None)
    return value
