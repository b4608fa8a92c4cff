"""What a node remembers between runs: its options and its pairing."""

import sqlite3
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import Field, ValidationError

from node_client.atomic_files import write_private
from node_client.broker import Broker
from node_client.capabilities import Options
from node_client.journal import Journal
from node_client.protocol.handshake import Keys
from node_client.protocol.messages import Welcome, WireModel

DEFAULT_HTTPS_PORT = 18790


class CannotServe(Exception):
    """The node cannot go on. The message says what to do."""


class Address(NamedTuple):
    """A hub's HTTPS listener."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        """From HOST, HOST:PORT or an https URL. Raises ValueError."""
        text = text.strip()
        is_url = "://" in text
        hint = f"Give the hub as HOST:PORT, with its HTTPS port ({DEFAULT_HTTPS_PORT} by default)."
        try:
            parts = urlsplit(text if is_url else f"https://{text}")
            port = parts.port or (443 if is_url else DEFAULT_HTTPS_PORT)
        except ValueError:
            raise ValueError(hint) from None
        if parts.scheme != "https" or not parts.hostname or " " in parts.hostname:
            raise ValueError(hint)
        return cls(parts.hostname, port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Pairing(WireModel):
    address: Address
    keys: Keys
    welcome: Welcome
    code_digest: str = ""
    """Recognises the command line that paired this node, so that running it again just serves."""

    def broker(self) -> Broker:
        login = self.welcome.broker
        if login is None:
            raise CannotServe("The hub named no broker. Pair again: nodehub-node join CODE")
        host, pinned = login.host or self.address.host, login.host is None
        return Broker(host, login.port, login.tls, login.username, login.password, login.ca, pinned)


class State(WireModel):
    version: Literal[1] = 1
    name: str | None = None
    hub: Address | None = None
    """Given by hand, which turns mDNS off."""
    options: Options = Field(default_factory=Options)
    pairing: Pairing | None = None


class NodeHome:
    """The folder that holds a node's state. Only its user can read it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path / "node.json"
        self.state = self._load()

    def update(self, **changes: object) -> None:
        self.state = self.state.model_copy(update=changes)
        write_private(self._file, self.state.model_dump_json(indent=2).encode())

    def open_journal(self) -> Journal:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.path / "calls.sqlite"
        if not path.exists():  # Touching a file that this process has locked could unlock it.
            path.touch(mode=0o600)
        try:
            return Journal(path)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise CannotServe(
                    f"A node is already running from {self.path}. Stop it first, "
                    "or give this one its own folder in NODEHUB_NODE_HOME."
                ) from None
            raise CannotServe(f"{path} cannot be used ({error}). Move it away.") from None

    def _load(self) -> State:
        try:
            return State.model_validate_json(self._file.read_text("utf-8-sig"))
        except FileNotFoundError:
            return State()
        except ValueError as error:
            cause = "it is not UTF-8"
            if isinstance(error, ValidationError):
                first = error.errors()[0]
                cause = " ".join([".".join(map(str, first["loc"])), first["msg"]]).strip()
            raise CannotServe(
                f"{self._file} cannot be read: {cause}. Mend it, or delete it and pair again."
            ) from None
