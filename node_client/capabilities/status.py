"""Battery, load, memory and disk."""

import asyncio
import contextlib
import os
import platform
import shutil
import time
from pathlib import Path
from typing import Any

from node_client.capabilities import termux
from node_client.capabilities.contract import (
    Capability,
    Command,
    DeviceContext,
    Emit,
    NodeError,
    Params,
    Reply,
)
from node_client.capabilities.host import System, kind_of

REFRESH_SECONDS = 30
CPU_SAMPLE_SECONDS = 0.2


def _usage(total: int, free: int) -> dict[str, Any]:
    percent = round(100 * (1 - free / total), 1) if total else 0
    return {"totalBytes": total, "freeBytes": free, "percent": percent}


def _storage() -> dict[str, Any]:
    home = Path.home()
    disk = shutil.disk_usage(home if home.is_dir() else home.anchor)
    return {"cpuCount": os.cpu_count(), "disk": _usage(disk.used + disk.free, disk.free)}


def _read_computer() -> dict[str, Any]:
    import psutil

    memory = psutil.virtual_memory()
    readings = _storage() | {
        "cpuPercent": psutil.cpu_percent(CPU_SAMPLE_SECONDS),
        "memory": _usage(memory.total, memory.available),
        "uptimeSeconds": round(time.time() - psutil.boot_time()),
    }
    # Containers have no power supply folder, and some systems no such function.
    with contextlib.suppress(OSError, AttributeError):
        if battery := psutil.sensors_battery():
            readings["battery"] = {
                "percent": round(battery.percent),
                "charging": bool(battery.power_plugged),
            }
    return readings


async def _read_android() -> dict[str, Any]:
    readings = await asyncio.to_thread(_storage)
    with contextlib.suppress(NodeError):
        battery = await termux.call("STATUS", "termux-battery-status", timeout=8)
        if battery and "percentage" in battery:
            readings["battery"] = {
                "percent": battery["percentage"],
                "charging": battery.get("plugged", "UNPLUGGED") != "UNPLUGGED",
            }
    return readings


class StatusCapability(Capability):
    name = "status"

    def __init__(self, system: System, emit: Emit) -> None:
        self._system = system
        self._emit = emit
        self._latest: dict[str, Any] = {}

    def commands(self) -> dict[str, Command]:
        return {"device.info": Command.of(self.info), "device.status": Command.of(self.read)}

    def status(self) -> dict[str, Any]:
        brief = {key: self._latest[key] for key in ("battery", "cpuPercent") if key in self._latest}
        used = (key for key in ("memory", "disk") if key in self._latest)
        return brief | {f"{key}Percent": self._latest[key]["percent"] for key in used}

    async def serve(self) -> None:
        while True:
            await self.read(Params())
            await asyncio.sleep(REFRESH_SECONDS)

    async def info(self, args: Params) -> Reply:
        return Reply(
            {
                "os": self._system,
                "kind": kind_of(self._system),
                "name": platform.node(),
                "release": platform.release(),
                "machine": platform.machine(),
            }
        )

    async def read(self, args: Params) -> Reply:
        android = self._system == "android"
        readings = await (_read_android() if android else asyncio.to_thread(_read_computer))
        before, now = self._latest.get("battery"), readings.get("battery")
        self._latest = readings
        if before and now and now != before:
            self._emit("battery", now)
        return Reply(readings)


def create(device: DeviceContext) -> Capability:
    return StatusCapability(device.system, device.emit)
