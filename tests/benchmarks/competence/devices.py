"""Nodes that pair and speak the real protocol. Their hardware and their shell are make-believe."""

import asyncio
import io
import re
from contextlib import closing
from datetime import UTC, datetime

from PIL import Image

from node_client.capabilities import NodeError, Reply
from node_client.lifecycle import serve
from node_client.node import Events
from node_client.state import NodeHome

_EVERY = ["device.info", "device.status", "system.notify"]
_CAMERA = ["camera.list", "camera.snap", "camera.watch"]
_SHELL = ["system.run", "system.which"]
_CANVAS = ["canvas.present", "canvas.navigate", "canvas.hide"]
# The English and Chinese names, and the commands.
DEVICES = {
    "desk": (("desk", "desk"), [*_CAMERA, *_SHELL, "screen.snapshot", "system.speak"]),
    "nas": (("nas", "nas"), _SHELL),
    "phone": (
        ("kitchen phone", "厨房手机"),
        [*_CAMERA, *_CANVAS, "location.get", "system.speak"],
    ),
}
# Gigabytes on the disk, gigabytes free, and days since it started.
_READINGS = {"desk": (500, 310, 2), "nas": (4000, 680, 41), "phone": (64, 30, 9)}


class Device:
    """`received` lists each (command, params)."""

    def __init__(self, key, folder):
        self.key, self.home, self.received = key, NodeHome(folder), []
        self.names, self._commands = DEVICES[key]
        self.kind = "phone" if key == "phone" else "computer"

    @property
    def id(self):
        return self.home.state.pairing.welcome.node

    async def serve(self, code, address):
        with closing(self.home.open_journal()) as journal:
            self.home.update(hub=address, name=self.names[0])
            # A phone would be sent to the broker for browsers, so all join as computers.
            await serve(self.home, journal, self, Events(), "computer", code)

    def declaration(self):
        phone = self.kind == "phone"
        return {
            "os": "android" if phone else "linux",
            "kind": self.kind,
            "shell": [] if phone else ["/bin/bash", "-c"],
            "commands": sorted([*_EVERY, *self._commands]),
            "withheld": {},
            "shares": [],
        }

    def status(self):
        if self.kind == "phone":
            return {"battery": {"percent": 64, "charging": True}, "foreground": True}
        size, free, _ = _READINGS[self.key]
        return {"cpuPercent": 4, "memoryPercent": 35, "diskPercent": 100 - 100 * free // size}

    async def run(self, command, params, blob=b""):
        self.received.append((command, params))
        match command:
            case "camera.snap" | "screen.snapshot":
                return await asyncio.to_thread(self._picture)
            case "camera.list":
                return Reply({"devices": [{"id": "0", "name": "Camera", "position": "back"}]})
            case "camera.watch":
                return Reply({"watching": params.get("enabled", True), "deviceId": "0"})
            case "system.run":
                return Reply(self._shell(params["command"][-1]))
            case "system.which":
                return Reply({"bins": {}})
            case "system.notify":
                return Reply({"shown": "system"})
            case "system.speak":
                return Reply({"spoken": True})
            case "location.get":
                return Reply({"lat": 51.2, "lon": -1.4, "accuracyMeters": 20})
            case "device.info":
                return Reply({"os": self.declaration()["os"], "kind": self.kind})
            case "device.status":
                size, free, days = _READINGS[self.key]
                disk = {"totalBytes": size * 10**9, "freeBytes": free * 10**9}
                disk["percent"] = 100 - 100 * free // size
                return Reply({**self.status(), "disk": disk, "uptimeSeconds": days * 86400})
            case _ if command in _CANVAS:
                return Reply({"url": params.get("url", "")})
        raise NodeError("UNKNOWN_COMMAND", f"This node has no {command}.")

    def _picture(self):
        data = io.BytesIO()
        Image.new("RGB", (320, 240), "tan").save(data, "JPEG")
        about = {"format": "jpg", "width": 320, "height": 240, "dark": False}
        about["capturedAt"] = datetime.now(UTC).isoformat(timespec="seconds")
        return Reply(about, data.getvalue(), "image/jpeg")

    def _shell(self, line):
        """Nothing is run: a few programs have a fixed answer."""
        size, free, days = _READINGS[self.key]
        known = {
            "df": "Filesystem Size Used Avail Use% Mounted on\n"
            f"/dev/sda1 {size}G {size - free}G {free}G {100 - 100 * free // size}% /",
            "uptime": f"10:02:11 up {days} days, 3:07, 1 user, load average: 0.08, 0.05, 0.01",
            "hostname": self.key,
            "uname": "Linux",
            "whoami": "ann",
            "pwd": "/home/ann",
            "ls": "",
        }
        programs = [part.split()[0] for part in re.split(r"&&|;", line) if part.split()]
        missing = [f"bash: {name}: command not found" for name in programs if name not in known]
        return {
            "exitCode": 127 if missing else 0,
            "stdout": "\n".join(known[name] for name in programs if name in known),
            "stderr": "\n".join(missing),
            "timedOut": False,
            "truncated": False,
            "durationMs": 5,
        }
