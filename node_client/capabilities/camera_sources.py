"""Where pictures come from: what `--camera` names, or the cameras that a machine has."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from node_client.capabilities.host import POWERSHELL, System

VIDEO_DEVICES = Path("/sys/class/video4linux")
_WINDOWS_CAMERAS = (
    "[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false);"
    "Get-PnpDevice -PresentOnly -Class Camera -ErrorAction SilentlyContinue"
    " | ForEach-Object FriendlyName"
)


@dataclass(frozen=True)
class Source:
    kind: Literal["device", "stream", "file"]
    address: str
    """An index, a path or a URL, which may hold a password."""
    label: str = ""

    @classmethod
    def parse(cls, option: str) -> "Source":
        """Reads `SOURCE` or `NAME=SOURCE`."""
        named = re.fullmatch(r"([\w -]+)=(.+)", option.strip())
        label, address = named.groups() if named else ("", option.strip())
        if address.isdecimal() or address.startswith(("/dev/video", "/dev/v4l/")):
            return cls("device", address, label)
        if "://" in address:
            return cls("stream", address, label)
        return cls("file", str(Path(address).expanduser().absolute()), label)

    def as_option(self) -> str:
        return f"{self.label}={self.address}" if self.label else self.address

    @property
    def name(self) -> str:
        """Safe to show. Cameras take passwords in a URL's login, path and query alike."""
        if self.label:
            return self.label
        if self.kind == "stream":
            scheme, _, rest = self.address.partition("://")
            if re.search(
                "[/?#]", rest.rpartition("@")[0]
            ):  # There is no telling where the login ends.
                return f"{scheme} stream"
            return f"{scheme}://{urlsplit('//' + rest.rpartition('@')[2]).netloc}"
        return Path(self.address).name if self.kind == "file" else f"Camera {self.address}"

    @property
    def position(self) -> str:
        return self.label.lower() if self.label.lower() in {"front", "back"} else "unspecified"


def find_cameras(system: System) -> list[Source]:
    """Asks the system for its cameras, without switching any on."""
    try:
        if system == "macos":
            report = json.loads(_output(["system_profiler", "-json", "SPCameraDataType"]))
            names = [camera["_name"] for camera in report["SPCameraDataType"]]
        elif system == "windows":
            names = _output([*POWERSHELL, _WINDOWS_CAMERAS]).splitlines()
        else:
            return _linux_cameras()
    except (OSError, ValueError, KeyError, subprocess.SubprocessError):
        return []
    return [Source("device", str(index), name) for index, name in enumerate(names)]


def _output(argv: list[str]) -> str:
    return subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=20).stdout


def _linux_cameras() -> list[Source]:
    cameras = []
    for device in sorted(VIDEO_DEVICES.glob("video*"), key=lambda path: int(path.name[5:])):
        name = (device / "name").read_text().strip()
        # A webcam's later nodes carry only metadata, and a Raspberry Pi lists its codecs here.
        is_first = (device / "index").read_text().strip() == "0"
        if is_first and not re.search(r"codec|-isp|pispbe|-dec|-enc|rpivid", name):
            cameras.append(Source("device", device.name[5:], name))
    return cameras
