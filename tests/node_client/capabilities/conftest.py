import asyncio
import contextlib
import json
import os
import sys

import pytest

from node_client.capabilities import NodeError, Options, camera_sources, device, open_device


class Opened:
    """A device, and the events that it has sent."""

    def __init__(self):
        self.events = asyncio.Queue()
        self.stack = contextlib.AsyncExitStack()

    async def __call__(self, name, /, blob=b"", **params):
        return await self.device.run(name, params, blob)

    async def refusal(self, name, /, **params):
        with pytest.raises(NodeError) as caught:
            await self(name, **params)
        return caught.value

    async def event(self):
        return await asyncio.wait_for(self.events.get(), 60)


@pytest.fixture(autouse=True)
def no_real_desktop(monkeypatch, tmp_path):
    """Keeps tests away from the screen, cameras and notifications of whoever runs them."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "PREFIX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    monkeypatch.setattr(camera_sources, "VIDEO_DEVICES", tmp_path / "video4linux")


@pytest.fixture
async def start_device(tmp_path, monkeypatch):
    async with contextlib.AsyncExitStack() as stack:

        async def start(system=None, **options):
            if system:
                monkeypatch.setattr(device, "this_system", lambda: system)
            opened = Opened()
            await stack.enter_async_context(opened.stack)
            opened.device = await opened.stack.enter_async_context(
                open_device(
                    Options(**options),
                    tmp_path / "node",
                    lambda *event: opened.events.put_nowait(event),
                )
            )
            return opened

        yield start


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a Python stand-in for another system's program on PATH; gives a reader of its calls."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, body=""):
        log = folder / f"{name}.log"
        script = folder / name
        script.write_text(
            f"#!{sys.executable} -S\n"
            "import json, os, shutil, sys, time\n"
            "args = sys.argv[1:]\n"
            "env = {k: v for k, v in os.environ.items() if k.startswith('NODEHUB_')}\n"
            f"stdin = '' if {name!r} in ('system_profiler', 'powershell') else sys.stdin.read()\n"
            "call = json.dumps({'args': args, 'stdin': stdin, 'env': env})\n"
            f"print(call, file=open({str(log)!r}, 'a'), flush=True)\n{body}\n"
        )
        script.chmod(0o755)
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    return install
