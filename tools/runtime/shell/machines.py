"""The machine that a line would run on: the hub, whose files can be checked, or another."""

import hashlib
import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Protocol

from tools.contract import ToolError
from tools.fs import credentials, disk
from tools.fs.access import Access, Bounds, real, within
from tools.fs.approval_reasons import Reason, ReasonKind
from tools.runtime.shell.git import planted_in, repository_around
from tools.runtime.shell.words import as_fnmatch, is_pattern, unquote

MAX_MATCHES = 5_000
MAX_WALK = 50_000


class Machine(Protocol):
    """Paths are absolute, and as the line spelled them."""

    @property
    def environment(self) -> Mapping[str, str]: ...

    def glob(self, pattern: str, folder: str, reasons: list[Reason]) -> list[str] | None: ...

    def look(self, path: str, access: Access, follows_links: bool = False) -> Reason | None: ...

    def may_exist(self, path: str) -> bool: ...

    def which(self, program: str) -> str | None: ...

    def fingerprint(self, path: str) -> str | None:
        """Of a file that the agent can change unasked."""

    def has_plain_names(self, folder: str) -> bool:
        """Whether xargs would keep each name below the folder in one piece."""

    def planted_program(self, name: str) -> Reason | None: ...

    def planted_file(self, folder: str, name: str) -> Reason | None: ...

    def repository(self, folder: str, shows_content: bool) -> Reason | None: ...


@dataclass(frozen=True)
class ThisMachine:
    bounds: Bounds
    environment: Mapping[str, str]

    def glob(self, pattern: str, folder: str, reasons: list[Reason]) -> list[str] | None:
        found = [""]
        for index, component in enumerate(pattern.split("/")):
            found = [path + "/" for path in found] if index else found
            if not is_pattern(component):
                found = [path + unquote(component) for path in found]
                continue
            matches: list[str] = []
            for path in found:
                listed = Path(folder, path)
                if not os.access(listed, os.R_OK) or not listed.is_dir():
                    continue
                if reason := self.look(str(listed), Access.LIST):
                    reasons.append(reason)
                names = [entry.name for entry in islice(listed.iterdir(), MAX_WALK)]
                matches += [path + name for name in [*names, ".."] if _matches(name, component)]
                if len(matches) > MAX_MATCHES or len(names) == MAX_WALK:
                    return None
            found = matches
        return sorted(path for path in found if os.path.lexists(Path(folder, path)))

    def look(self, path: str, access: Access, follows_links: bool = False) -> Reason | None:
        if path in credentials.HARMLESS_DEVICES or access is Access.STAT:
            return None
        # These links lead elsewhere for the command than they do for the hub.
        if credentials.is_process_folder(path):
            return ReasonKind.CREDENTIALS.of(path)
        waiting, seen, visited = [real(path)], set(), 0
        while waiting:
            target = waiting.pop()
            if reason := self.bounds.reading(target, access):
                return reason
            if follows_links and access is access.recursive and target not in seen:
                seen.add(target)
                for entry in _walk(target):
                    if (visited := visited + 1) > MAX_WALK:
                        return ReasonKind.TOO_MANY_FILES.of(path)
                    if entry.is_symlink():
                        waiting.append(real(entry.path))
        return None

    def may_exist(self, path: str) -> bool:
        return os.path.lexists(path)

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.environment.get("PATH"))

    def fingerprint(self, path: str) -> str | None:
        if not (self._agent_can_write(Path(path)) or self._agent_can_write(real(path))):
            return None
        try:
            with disk.open_file(real(path)) as file:
                return hashlib.sha256(file.read(disk.MAX_EDITED_BYTES)).hexdigest()[:20]
        except (OSError, ToolError):
            return None

    def has_plain_names(self, folder: str) -> bool:
        paths = [folder, *(entry.path for entry in islice(_walk(Path(folder)), MAX_WALK))]
        return len(paths) <= MAX_WALK and not any(re.search(r"[\s'\"\\]", path) for path in paths)

    def planted_program(self, name: str) -> Reason | None:
        found = self.which(name)
        return (
            ReasonKind.PLANTED.of(found) if found and self._agent_can_write(real(found)) else None
        )

    def planted_file(self, folder: str, name: str) -> Reason | None:
        start = real(folder)
        for file in (above / name for above in (start, *start.parents)):
            if self._agent_can_write(file) and file.exists():
                return ReasonKind.PLANTED.of(file)
        return None

    def repository(self, folder: str, shows_content: bool) -> Reason | None:
        start = real(folder)
        # Git passes over a damaged repository, so each one further up counts too.
        for above in filter(self._agent_can_write, (start, *start.parents)):
            if file := planted_in(above):
                return ReasonKind.PLANTED.of(file)
        top = repository_around(start)
        if top is None:
            return None
        return self.bounds.reading(top, Access.READ_TREE if shows_content else Access.LIST_TREE)

    def _agent_can_write(self, path: Path) -> bool:
        return any(within(path, root) for root in self.bounds.workspaces)


def _walk(folder: Path) -> Iterator[os.DirEntry[str]]:
    waiting = [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    yield entry
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except OSError:
            continue  # What the hub cannot open, its commands cannot either.


def _matches(name: str, component: str) -> bool:
    hidden = name.startswith(".") and not component.startswith(".")
    return not hidden and fnmatchcase(name, as_fnmatch(component))


class OtherMachine:
    """A node. Only the spelling of a path can be judged."""

    HOME = "/home/~"
    # The second entry stands for whatever secrets its real environment holds.
    environment: Mapping[str, str] = {"HOME": HOME, "SECRET": ""}
    _HOMES = re.compile(r"/(home|Users|var/services/homes|volume\d+/homes)/[^/]+|/root")
    _VAULTS = (
        *(f"/home/~/{name}" for name in credentials.IN_HOME),
        *credentials.IN_SYSTEM,
        *"/proc/1 /proc/self /dev/mem /Users/~ /root/~ /data/data/com.termux/files/home/~".split(),
    )

    def glob(self, pattern: str, folder: str, reasons: list[Reason]) -> list[str] | None:
        names = [part for part in pattern.split("/") if is_pattern(part)]
        if any(_matches("..", name) for name in names):
            return None
        return [] if pattern.startswith("-") else [unquote(pattern)]

    def look(self, path: str, access: Access, follows_links: bool = False) -> Reason | None:
        if not access.shows_content:
            return None
        plain = "/" + posixpath.normpath(path).lstrip("/")
        shown = plain.replace(self.HOME, "~")
        if ".." in path.split("/") and path.startswith(self.HOME):
            return ReasonKind.UNCLEAR.of(path.replace(self.HOME, "~"))
        if credentials.named_like_credentials(PurePosixPath(plain)):
            return ReasonKind.CREDENTIALS.of(shown)
        home = self._HOMES.match(plain)
        parts = (self.HOME + plain[home.end() :] if home else plain).rstrip("/").split("/")
        for vault in self._VAULTS:
            names = vault.split("/")
            if all(map(_matches, names, parts)):
                if len(parts) >= len(names):
                    return ReasonKind.CREDENTIALS.of(shown)
                if access is Access.READ_TREE:
                    return ReasonKind.CREDENTIALS_BELOW.of(vault.replace(self.HOME, "~"))
        hidden = any(part.startswith(".") and is_pattern(part) for part in parts)
        return ReasonKind.UNCLEAR.of(shown) if hidden else None

    def may_exist(self, path: str) -> bool:
        return True

    def which(self, program: str) -> str | None:
        return None

    def fingerprint(self, path: str) -> str | None:
        return None

    def has_plain_names(self, folder: str) -> bool:
        return False

    def planted_program(self, name: str) -> Reason | None:
        return None

    def planted_file(self, folder: str, name: str) -> Reason | None:
        return None

    def repository(self, folder: str, shows_content: bool) -> Reason | None:
        return None


class SandboxMachine(OtherMachine):
    """Whatever a sandbox can read, it was given to read."""

    environment: Mapping[str, str] = {"HOME": "/tmp"}

    def look(self, path: str, access: Access, follows_links: bool = False) -> Reason | None:
        return None
