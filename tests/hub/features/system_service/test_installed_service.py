"""The service that `nodehub service` installs."""

import asyncio
import os
import shlex
import subprocess
import sys

import pytest

from tests.support.programs import eventually


@pytest.mark.skipif(sys.platform != "linux", reason="the recording program stands in for systemd")
async def test_the_installed_service_runs_a_hub_and_names_variables_it_will_lack(
    start_hub, tmp_path
):
    hub = await start_hub(start=False)
    for name in ("systemctl", "loginctl"):
        (tmp_path / name).write_text("#!/bin/sh\n")
        (tmp_path / name).chmod(0o755)
    hub.env |= {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path), "PATH": str(tmp_path)}
    hub.env["OPENAI_API_KEY"] = "only-in-this-shell"

    done = await hub.cli("service")

    unit = (tmp_path / "systemd/user/nodehub.service").read_text()
    assert "OPENAI_API_KEY" in done.out and "only-in-this-shell" not in done.out + unit
    fields = dict(line.split("=", 1) for line in unit.splitlines() if "=" in line)
    env = dict(pair.split("=", 1) for pair in shlex.split(fields["Environment"]))
    source = {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    service = subprocess.Popen(shlex.split(fields["ExecStart"]), env=env | source, cwd=tmp_path)
    try:
        await eventually(hub.home.running.exists)
        assert await hub.chat("Hi") == "OK"
    finally:
        service.terminate()
        await asyncio.to_thread(service.wait)
