"""The node's side of a camera process, which starts on demand and ends when idle.

OpenCV would add half again to an idle node's memory, and a stuck driver can only be killed.
"""

import asyncio
import contextlib
import itertools
import json
import os
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from node_client.capabilities.camera_sources import Source
from node_client.capabilities.contract import NodeError
from node_client.capabilities.host import System
from node_client.capabilities.programs import DETACHED, in_own_thread, own_environment, own_module

IDLE_SECONDS = 15
"""Long enough for a second photo to be quick; short enough that the camera's light goes out."""
PATIENCE_SECONDS = 45

Answer = tuple[dict[str, Any], bytes]

_DEVICE_ADVICE = {
    "macos": "Allow the program that runs the node in System Settings > Privacy & Security > "
    "Camera, and close other programs that use it.",
    "windows": "Allow desktop apps in Settings > Privacy & security > Camera, and close other "
    "programs that use it.",
}


def _explain(source: Source, system: System, problem: str) -> NodeError:
    code = "CAMERA_UNAVAILABLE"
    device = Path(f"/dev/video{source.address}" if source.address.isdecimal() else source.address)
    if source.kind == "stream":
        advice = "Check that it is on, and the URL and login given to --camera."
    elif source.kind == "file":
        advice = "Check that the file given to --camera is a picture or a video."
    elif system == "linux" and device.exists() and not os.access(device, os.R_OK | os.W_OK):
        code = "CAMERA_PERMISSION_REQUIRED"
        advice = "Add the node's user to the video group, and log in again."
    else:
        advice = _DEVICE_ADVICE.get(system, "Check that it is plugged in and not in use.")
    return NodeError(code, f"{source.name} {problem}. {advice}")


class _Child:
    """One run of the worker, and the requests that wait on it."""

    def __init__(self, source: Source) -> None:
        self.inboxes: dict[int, asyncio.Queue[Answer]] = {}
        self._loop = asyncio.get_running_loop()
        self._process = subprocess.Popen(
            own_module("node_client.capabilities.camera.process_main"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # FFmpeg prints URLs with their passwords.
            env=own_environment(),
            **DETACHED,
        )
        self.ended = in_own_thread(self._read)
        self.ended.add_done_callback(self._fail_all)
        self.killed = False
        # Not an argument, where other users could read a password.
        self.send({"kind": source.kind, "address": source.address})

    def send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # The reader reports a dead worker.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def kill(self) -> None:
        self.killed = True
        self._process.kill()

    def _read(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(OSError, ValueError), self._process as process:
            assert process.stdout
            for line in process.stdout:
                head = json.loads(line)
                blob = process.stdout.read(head["size"])
                if len(blob) == head["size"]:
                    self._loop.call_soon_threadsafe(self._deliver, head["id"], head["data"], blob)

    def _deliver(self, request_id: int, data: dict[str, Any], blob: bytes) -> None:
        if inbox := self.inboxes.get(request_id):
            inbox.put_nowait((data, blob))

    def _fail_all(self, _: object) -> None:
        for request_id in self.inboxes:
            self._deliver(request_id, {"problem": "stopped the process that reads it"}, b"")


class CameraProcess:
    """Photos, clips and a watch share one open camera."""

    def __init__(self, source: Source, system: System) -> None:
        self._source = source
        self._system: System = system
        self._child: _Child | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._ids = itertools.count()

    async def ask(self, request: dict[str, Any], extra_seconds: float = 0) -> Answer:
        async with self.answers(request, extra_seconds) as receive:
            return await receive()

    @contextlib.asynccontextmanager
    async def answers(
        self, request: dict[str, Any], extra_seconds: float = 0
    ) -> AsyncIterator[Callable[[], Awaitable[Answer]]]:
        """Starts a job, and gives a function that waits for its next answer."""
        if self._idle:
            self._idle.cancel()
        if self._child is None or self._child.killed or self._child.ended.done():
            self._child = _Child(self._source)
        child, request_id = self._child, next(self._ids)
        inbox = child.inboxes[request_id] = asyncio.Queue()

        async def receive() -> Answer:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS + extra_seconds):
                    data, blob = await inbox.get()
            except TimeoutError:
                data, blob = {"problem": "stopped answering"}, b""
            if "problem" in data:
                child.kill()
                raise _explain(self._source, self._system, data["problem"])
            return data, blob

        child.send({"id": request_id, **request})
        try:
            yield receive
        finally:
            del child.inboxes[request_id]
            child.send({"id": request_id, "job": "cancel"})
            if not child.inboxes and child is self._child:
                self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, child.kill)

    async def close(self) -> None:
        if self._child:
            self._child.kill()
            await asyncio.wait([self._child.ended], timeout=5)
        if self._idle:
            self._idle.cancel()
