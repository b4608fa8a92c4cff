"""Service managers are recording stand-ins: nothing is installed on this machine."""

import getpass
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from node_client.system_service import Service, ServiceError, manage

ANALYZE = shutil.which("systemd-analyze")
RECORDER = """#!/bin/sh
line="${0##*/} $*"
echo "$line" >> "$HOME/calls"
case "$line" in $FAILING) echo "not allowed" >&2; exit 1;; esac
case "$line" in *is-active*) echo active;; *print*) echo "state = running";; esac
"""


@pytest.fixture
def calls(tmp_path, monkeypatch):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("systemctl", "loginctl", "launchctl", "schtasks"):
        (programs / name).write_text(RECORDER)
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("FAILING", "nothing")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return lambda: (tmp_path / "calls").read_text().splitlines()


@pytest.fixture
def service(tmp_path):
    return Service("nodehub", "A hub", "probe", ("serve",), "NODEHUB_HOME", tmp_path / "50% & 家")


def test_systemd_service_is_enabled_started_and_lingers(calls, service, tmp_path):
    said = manage("install", service, "linux")

    unit = (tmp_path / ".config/systemd/user/nodehub.service").read_text()
    assert f'ExecStart="{sys.executable}" "-P" "-m" "probe" "serve"' in unit
    assert f'"NODEHUB_HOME={tmp_path}/50%% & 家"' in unit
    assert calls()[-3:] == [
        "systemctl --user enable nodehub.service",
        "systemctl --user restart nodehub.service",
        f"loginctl enable-linger {getpass.getuser()}",
    ]
    assert "starts at boot" in said
    assert manage("status", service, "linux").endswith("active")


@pytest.mark.skipif(not ANALYZE, reason="apt-get install systemd")
def test_systemd_accepts_the_unit(service, tmp_path):
    unit = tmp_path / "nodehub.service"
    unit.write_text(manage("show", service, "linux"))

    checked = subprocess.run([ANALYZE, "verify", "--man=no", unit], capture_output=True, text=True)

    assert checked.returncode == 0
    assert "nodehub.service" not in checked.stderr


def test_refused_linger_gives_the_command_to_run(calls, service, monkeypatch):
    monkeypatch.setenv("FAILING", "loginctl*")

    assert "sudo loginctl enable-linger" in manage("install", service, "linux")


def test_without_a_user_session_nothing_is_written(calls, service, monkeypatch, tmp_path):
    monkeypatch.setenv("FAILING", "systemctl*")

    with pytest.raises(ServiceError, match="no user session"):
        manage("install", service, "linux")
    assert not (tmp_path / ".config").exists()


def test_launchd_agent_is_written_and_loaded(calls, service, tmp_path):
    manage("install", service, "darwin")

    path = tmp_path / "Library/LaunchAgents/local.nodehub.plist"
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "probe", "serve"]
    assert agent["EnvironmentVariables"]["NODEHUB_HOME"] == str(service.home)
    assert calls()[-1] == f"launchctl bootstrap gui/{os.getuid()} {path}"


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_uninstall_leaves_no_service(calls, service, platform):
    manage("install", service, platform)

    assert "removed" in manage("uninstall", service, platform)
    assert manage("status", service, platform) == "Not installed."


def test_windows_logon_task_runs_with_its_home_and_a_log(calls, service, tmp_path):
    (tmp_path / "probe.py").write_text(
        "import os, sys; print(sys.argv[1], os.environ['NODEHUB_HOME'])"
    )

    manage("install", service, "win32")

    (service.home / "probe.py").write_text("print('an impostor')")
    task = ElementTree.fromstring(manage("show", service, "win32").encode("utf-16"))
    assert task.find(".//{*}LogonTrigger") is not None
    assert [call.split()[1] for call in calls()] == ["/End", "/Create", "/Run"]
    argv = [task.findtext(".//{*}Command"), *shlex.split(task.findtext(".//{*}Arguments"))]
    subprocess.run(argv, check=True, env={"PYTHONPATH": str(tmp_path)})
    assert service.log.read_text() == f"serve {service.home}\n"


def test_a_folder_where_the_service_starts_cannot_pose_as_the_package(service, tmp_path):
    for folder in ("installed", "start"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "probe.py").write_text(f"print({folder!r})")
    argv = plistlib.loads(manage("show", service, "darwin").encode())["ProgramArguments"]
    env = {"PYTHONPATH": str(tmp_path / "installed")}

    assert subprocess.check_output(argv, cwd=tmp_path / "start", env=env) == b"installed\n"
