"""Runs commands for the hub, if the device's owner allowed it."""

import asyncio
import secrets
import shutil
import time
from pathlib import Path

from pydantic import Field

from node_client.capabilities.contract import (
    Capability,
    Command,
    DeviceContext,
    NodeError,
    Params,
    Reply,
)
from node_client.capabilities.programs import death_watch, run_program


class RunParams(Params):
    command: list[str] = Field(min_length=1)
    cwd: str | None = None
    env: dict[str, str] | None = None
    timeout_ms: int = Field(60_000, ge=0)


class WhichParams(Params):
    bins: list[str] = Field(max_length=200)


def _working_folder(cwd: str | None) -> Path:
    folder = Path.home() / Path(cwd or "").expanduser()
    if not folder.is_dir():
        raise NodeError("COMMAND_NOT_STARTED", f"This node has no folder {folder}. Check 'cwd'.")
    return folder


class Run(Capability):
    name = "run"

    def __init__(self, allowed: bool) -> None:
        self._allowed = allowed

    def commands(self) -> dict[str, Command]:
        return {"system.run": Command.of(self.run), "system.which": Command.of(self.which)}

    def unavailable(self) -> NodeError | None:
        if self._allowed:
            return None
        return NodeError(
            "SYSTEM_RUN_DENIED",
            "This node does not run commands. Its owner can start it with --allow run.",
        )

    async def run(self, args: RunParams) -> Reply:
        started = time.monotonic()
        folder = await asyncio.to_thread(_working_folder, args.cwd)
        mark = secrets.token_hex(12)
        with death_watch(mark) as watch:
            done = await run_program(
                args.command,
                timeout=args.timeout_ms / 1000 or None,
                cwd=folder,
                env=args.env,
                mark=mark,
                on_start=watch,
            )
        return Reply(
            {
                "exitCode": done.code,
                "stdout": done.stdout,
                "stderr": done.stderr,
                "timedOut": done.code is None,
                "truncated": done.truncated,
                "durationMs": round((time.monotonic() - started) * 1000),
            }
        )

    async def which(self, args: WhichParams) -> Reply:
        def search() -> dict[str, str]:
            return {name: path for name in args.bins if (path := shutil.which(name))}

        return Reply({"bins": await asyncio.to_thread(search)})


def create(device: DeviceContext) -> Capability:
    return Run("run" in device.options.allow)
