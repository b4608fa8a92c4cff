"""Keeps a camera watching, across its failures and the node's restarts, and reports motion."""

import asyncio
import contextlib
import logging
import time
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from node_client.atomic_files import atomic_write
from node_client.capabilities.camera.params import WatchParams
from node_client.capabilities.camera.process import CameraProcess
from node_client.capabilities.contract import Emit, NodeError, timestamp

log = logging.getLogger(__name__)

RETRY_SECONDS = 5
_JOB = {"job": "changes"}


class _Saved(WatchParams):
    version: Literal[1] = 1


class Motion:
    """Turns a series of changed areas into `motion` and `motion.end`."""

    def __init__(self, args: WatchParams, emit: Emit) -> None:
        self._device_id = args.device_id
        self._emit = emit
        # From a fifth of the picture at sensitivity 0, through 2%, to 0.2% at 1.
        self._threshold = 0.2 * 0.01**args.sensitivity
        self._cooldown = args.cooldown_ms / 1000
        self._streak = 0
        self._moved_at = self._reported_at = 0.0
        self.moving = False

    def see(self, area: float, now: float) -> None:
        self._streak = self._streak + 1 if area >= self._threshold else 0
        if self._streak >= 2:  # One changed frame is a glitch or an insect.
            self._moved_at = now
            if not self.moving or now - self._reported_at >= self._cooldown:
                self.moving, self._reported_at = True, now
                self._emit("motion", {"deviceId": self._device_id, "area": area, "at": timestamp()})
        elif now - self._moved_at >= self._cooldown:
            self.end()

    def end(self) -> None:
        if self.moving:
            self.moving = False
            self._emit("motion.end", {"deviceId": self._device_id, "at": timestamp()})


class Watch:
    def __init__(self, cameras: dict[str, CameraProcess], file: Path | None, emit: Emit) -> None:
        """Without a file, as when the owner denies watching, no earlier watch resumes."""
        self._cameras = cameras
        self._file = file
        self._emit = emit
        self._task: asyncio.Task[None] | None = None
        self._motion: Motion | None = None
        self._changing = asyncio.Lock()

    def status(self) -> dict[str, object]:
        motion = self._motion
        return {"watching": motion is not None, "motion": motion is not None and motion.moving}

    async def serve(self) -> None:
        try:
            async with self._changing:
                saved = await asyncio.to_thread(self._load)
                if saved and saved.enabled and saved.device_id in self._cameras:
                    self._start(saved)
            await asyncio.Event().wait()
        finally:
            await self._stop()

    async def change(self, args: WatchParams) -> None:
        async with self._changing:
            if args.enabled:  # Tell the caller now if the camera does not work.
                await self._cameras[str(args.device_id)].ask(_JOB)
            await asyncio.to_thread(self._save, args)
            await self._stop()
            if args.enabled:
                self._start(args)

    def _load(self) -> WatchParams | None:
        with contextlib.suppress(FileNotFoundError, ValidationError):
            return _Saved.model_validate_json(self._file.read_bytes()) if self._file else None
        return None

    def _save(self, args: WatchParams) -> None:
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self._file) as file:
                file.write(_Saved(**args.model_dump()).model_dump_json(by_alias=True).encode())

    def _start(self, args: WatchParams) -> None:
        self._motion = Motion(args, self._emit)
        self._task = asyncio.create_task(self._follow(args, self._motion))

    async def _stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self._task = self._motion = None

    async def _follow(self, args: WatchParams, motion: Motion) -> None:
        """While the camera fails, the status says that nothing is being watched."""
        while True:
            try:
                async with self._cameras[str(args.device_id)].answers(_JOB) as receive:
                    while True:
                        data, _ = await receive()
                        self._motion = motion
                        motion.see(data["area"], time.monotonic())
            except NodeError as error:
                if self._motion:
                    log.warning("Motion detection waits for the camera: %s", error.message)
                self._motion = None
            finally:
                motion.end()
            await asyncio.sleep(RETRY_SECONDS)
