"""What the command tools need to know from the hub."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from tools.caller import Call
from tools.fs.access import Bounds
from tools.runtime.sandbox import Sandbox

Mode = Literal["deny", "allowlist", "ask", "full"]
SWITCHED_OFF = 'Commands are switched off: tools.exec.mode is "deny".'
Host = Literal["auto", "sandbox", "gateway", "node"]


@dataclass(frozen=True)
class ExecRules:
    mode: Mode = "ask"
    always_ask: bool = False
    allowlist: tuple[str, ...] = ()
    denylist: tuple[str, ...] = ()
    safe_bins: tuple[str, ...] = ()
    host: Host = "auto"
    node: str | None = None
    timeout_seconds: float = 1800
    yield_ms: float = 10_000
    notify_on_exit: bool = True
    encoding: str | None = None
    max_log_bytes: int = 200_000_000
    env: Mapping[str, str] = field(default_factory=dict)
    path_prepend: tuple[str, ...] = ()

    @property
    def only_listed(self) -> bool:
        return self.mode == "allowlist"


class Settings(Protocol):
    """Always the live config."""

    def exec_rules(self, agent: str) -> ExecRules: ...

    def bounds(self, call: Call) -> Bounds: ...

    def sandbox(self, call: Call, *, wanted: bool = False) -> Sandbox | None:
        """The session's sandbox, if it has one or if one is `wanted`."""

    def secrets(self) -> Iterable[str]: ...
