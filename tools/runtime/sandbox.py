"""Runs a line in bubblewrap, or in a Docker or Podman container."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from tools.contract import Refused
from tools.fs.sandbox_view import HOME, WORKSPACE, Mount, View
from tools.runtime.child import Launch
from tools.runtime.environment import UNATTENDED

Backend = Literal["bubblewrap", "docker", "podman"]

_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store".split()
# What programs need to start; the rest of /etc describes the host.
_FROM_ETC = "alternatives ld.so.cache ld.so.conf ld.so.conf.d localtime".split()
_INSIDE = {"HOME": HOME, "LANG": "C.UTF-8", **UNATTENDED}
_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
_SHELL = 'if command -v bash >/dev/null; then exec bash -c -- "$0"; else exec sh -c -- "$0"; fi'
_working: set[str] = set()


@dataclass(frozen=True)
class Limits:
    memory_bytes: int
    processes: int
    cpus: float


@dataclass(frozen=True)
class Container:
    image: str
    network: str
    read_only_root: bool
    cap_drop: tuple[str, ...]
    user: str | None


@dataclass(frozen=True)
class Sandbox:
    backend: Backend
    view: View
    limits: Limits
    container: Container
    empty_folder: Path

    @property
    def sealed(self) -> bool:
        """Whether commands in it can reach no network and change no file but their scratch."""
        mounts = self.view.mounts[self.view.scratch :]
        offline = self.backend == "bubblewrap" or self.container.network == "none"
        return offline and not any(mount.writable for mount in mounts)

    async def prepare(self) -> None:
        """Raises Refused if it cannot start. Nothing ever falls back to the host."""
        self.empty_folder.mkdir(parents=True, exist_ok=True)
        if self.view.scratch:
            os.utime(self.view.root)  # One that is long unused is removed.
        program = self._program()
        if program in _working:
            return
        trial = [program, "info"]
        if self.backend == "bubblewrap":
            trial = self._bubblewrap("true", WORKSPACE, {})
        try:
            done = await asyncio.to_thread(
                subprocess.run, trial, stdin=subprocess.DEVNULL, capture_output=True, timeout=30
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise self.cannot_start(str(error)) from None
        if done.returncode:
            raise self.cannot_start(done.stderr.decode(errors="replace"))
        _working.add(program)

    def check_started(self, exit_code: int | None, output: str) -> None:
        """Tells the backend's own failure from the command's."""
        if self.backend == "bubblewrap":
            failed = exit_code == 1 and output.startswith("bwrap: ")
        else:
            failed = exit_code == 125 and bool(re.search("^(docker|Error):", output, re.MULTILINE))
        if failed:
            _working.clear()
            raise self.cannot_start(output)

    def cannot_start(self, cause: str) -> Refused:
        return Refused(
            f"The sandbox ({self.backend}) could not start, so the command was not run: "
            f"{cause.strip()[-600:]}\nFix that, or change sandbox.backend or sandbox.mode."
        )

    def launch(
        self, line: str, folder: PurePosixPath, variables: Mapping[str, str], mark: str, pty: bool
    ) -> Launch:
        self.view.reserve()
        if self.backend == "bubblewrap":
            # Its first process stays visible inside, so it too starts without the hub's variables.
            return Launch(self._bubblewrap(line, folder, variables), Path("/"), {}, "utf-8")
        name = f"nodehub-{mark}"
        argv = [self._program(), "run", "--rm", "--init", "--interactive", *["--tty"] * pty]
        # Podman's `rm --force` sends the stop signal first, and waits ten seconds.
        argv += ["--stop-signal=SIGKILL"]
        argv += ["--name", name, *self._container_options(), "--workdir", str(folder)]
        argv += [f"--env={key}={value}" for key, value in {**_INSIDE, **variables}.items()]
        argv += ["--entrypoint", "sh", self.container.image, "-c", _SHELL, line]
        remove = (self._program(), "rm", "--force", name)
        return Launch(argv, self.view.root, dict(os.environ), "utf-8", remove)

    def _program(self) -> str:
        names = {"bubblewrap": ["bwrap"], "docker": ["docker", "podman"], "podman": ["podman"]}
        for name in names[self.backend]:
            if found := shutil.which(name):
                return found
        linux = " It exists only for Linux." if self.backend == "bubblewrap" else ""
        raise self.cannot_start(f"{self.backend} is not installed.{linux}")

    def _bubblewrap(
        self, line: str, folder: PurePosixPath, variables: Mapping[str, str]
    ) -> list[str]:
        argv = [self._program(), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
        argv += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        system = []
        for path in map(Path, [*_SYSTEM, *(f"/etc/{name}" for name in _FROM_ETC)]):
            if path.is_symlink() and path.is_dir():
                argv += ["--symlink", str(path.readlink()), str(path)]
            elif path.exists():
                system.append(Mount(path, PurePosixPath(path), writable=False))
        view = replace(self.view, mounts=(*self.view.mounts, *system))
        for mount in (*system, *self.view.mounts):
            argv += [
                "--bind" if mount.writable else "--ro-bind",
                str(mount.source),
                str(mount.target),
            ]
        for path, seen, hide in view.covers():
            if hide and path.is_dir():
                argv += ["--tmpfs", str(seen), "--remount-ro", str(seen)]
            else:
                argv += ["--ro-bind", "/dev/null" if hide else str(path), str(seen)]
        for key, value in {"PATH": _PATH, **_INSIDE, **variables}.items():
            argv += ["--setenv", key, value]
        # bubblewrap has no limits of its own, so the kernel's limits per process stand in.
        memory, count = self.limits.memory_bytes // 1024, self.limits.processes
        limit = f"{{ ulimit -d {memory}; ulimit -u {count} || ulimit -p {count}; }} 2>/dev/null; "
        return [
            *argv,
            "--remount-ro",
            "/",
            "--chdir",
            str(folder),
            "/bin/sh",
            "-c",
            limit + _SHELL,
            line,
        ]

    def _container_options(self) -> list[str]:
        container, limits = self.container, self.limits
        options = ["--network", container.network, "--security-opt", "no-new-privileges"]
        options += ["--read-only"] * container.read_only_root
        options += ["--tmpfs", "/tmp", *(f"--cap-drop={name}" for name in container.cap_drop)]
        options += [f"--memory={limits.memory_bytes}", f"--memory-swap={limits.memory_bytes}"]
        options += [f"--pids-limit={limits.processes}", f"--cpus={limits.cpus:g}"]
        if container.user:
            options += ["--user", container.user]
        elif sys.platform != "win32":
            # Files in the workspace must stay the hub's. Rootless Podman maps users its own way.
            rootless_podman = Path(self._program()).stem == "podman" and os.getuid() != 0
            own = ["--user", f"{os.getuid()}:{os.getgid()}"]
            options += ["--userns=keep-id"] if rootless_podman else own
        for mount in self.view.mounts:
            options += _bind(mount)
        for path, seen, hide in self.view.covers():
            # Not a tmpfs, which Podman would fill with a copy of what it covers.
            blank = self.empty_folder if path.is_dir() else Path("/dev/null")
            options += _bind(Mount(blank if hide else path, seen, writable=False))
        return options


def _bind(mount: Mount) -> list[str]:
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}"]
    # The option is one row of CSV, so a comma in a path needs quotes.
    row = ['"' + each.replace('"', '""') + '"' if {*each} & {*',"'} else each for each in fields]
    return ["--mount", ",".join(row + ["readonly"] * (not mount.writable))]
