"""The part of the hub's disk that a sandbox sees."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tools.contract import Refused
from tools.fs.access import real, within

WORKSPACE = PurePosixPath("/workspace")
HOME = "/tmp"


@dataclass(frozen=True)
class Mount:
    source: Path
    target: PurePosixPath
    writable: bool

    def seen(self, path: Path) -> PurePosixPath:
        return self.target / path.relative_to(self.source).as_posix()


@dataclass(frozen=True)
class View:
    mounts: tuple[Mount, ...]
    """The first is at /workspace: the agent's workspace, or a scratch folder in its place."""
    scratch: bool
    hidden: tuple[Path, ...] = ()
    """Credentials and private notes that a mount would otherwise bring along."""
    frozen: tuple[Path, ...] = ()
    """Files that stay read-only within a writable mount."""
    reserved: tuple[Path, ...] = ()
    """Those of the hidden and frozen names that a command must not create either."""

    @property
    def root(self) -> Path:
        return self.mounts[0].source

    def inside(self, path: Path) -> list[PurePosixPath]:
        """Where the sandbox sees a path of the hub."""
        return [mount.seen(path) for mount in self.mounts if path.is_relative_to(mount.source)]

    def reserve(self) -> None:
        """Only what exists can be covered, so each missing name gets an empty stand-in."""
        if self.scratch or not self.mounts[0].writable:
            return
        # A stand-in for AGENTS.md would take the place of an agents.md in the prompt.
        taken = {path.name.casefold() for path in self.root.iterdir()}
        for path in self.reserved:
            if path.parent == self.root and path.name.casefold() not in taken:
                with suppress(FileExistsError, PermissionError):
                    if path.suffix:
                        path.touch(exist_ok=False)
                    else:
                        path.mkdir()

    def covers(self) -> Iterator[tuple[Path, PurePosixPath, bool]]:
        """What to lay over the mounts: a path, where it is seen, and whether to hide it."""
        for mount in self.mounts:
            hidden = _below(mount, self.hidden)
            for path in dict.fromkeys((*_below(mount, self.frozen), *hidden)):
                if path.exists() and not any(each in path.parents for each in hidden):
                    yield path, mount.seen(path), path in hidden

    def outside(self, name: str, *, write: bool) -> Path:
        """The hub's path for a name as the sandbox spells it. Raises Refused if it has none."""
        in_home = name.partition("/")[0] == "~"
        seen = PurePosixPath(posixpath.normpath(HOME + name[1:] if in_home else WORKSPACE / name))
        for mount in reversed(self.mounts):
            if seen.is_relative_to(mount.target):
                path = real(mount.source / seen.relative_to(mount.target))
            elif Path(name).is_absolute():
                path = real(name)  # The hub's own name for a mounted file.
            else:
                continue
            hidden = any(within(path, each) for each in _below(mount, self.hidden))
            if hidden or not path.is_relative_to(mount.source):
                continue
            frozen = any(within(path, each) for each in _below(mount, self.frozen))
            if write and (frozen or not mount.writable):
                raise Refused(f"{name} is read-only in this sandbox (sandbox.workspaceAccess).")
            return path
        raise Refused(
            f"{name} is outside this session's sandbox, which has only {WORKSPACE} without "
            "credentials or private notes (sandbox.mode and sandbox.workspaceAccess)."
        )


def _below(mount: Mount, paths: tuple[Path, ...]) -> list[Path]:
    return [path for path in paths if path.is_relative_to(mount.source)]
