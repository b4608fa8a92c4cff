"""Which of the hub's files one caller may see and change. File tools and the shell share it."""

import os
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from tools.contract import Refused
from tools.fs.approval_reasons import Reason, ReasonKind
from tools.fs.credentials import HARMLESS_DEVICES, IN_HOME, IN_SYSTEM, named_like_credentials

# The workspace's Git history holds every earlier version of the others.
PRIVATE = ("USER.md", "MEMORY.md", "memory.md", "memory", "TOOLS.md", ".git")
INSTRUCTIONS = ("AGENTS.md", "SOUL.md", "skills", ".agents", ".git")
PERSONA = ("HEARTBEAT.md", "IDENTITY.md")


class Access(Enum):
    STAT = auto()
    LIST = auto()
    LIST_TREE = auto()
    READ = auto()
    READ_TREE = auto()

    @property
    def recursive(self) -> "Access":
        return Access.READ_TREE if self.shows_content else Access.LIST_TREE

    @property
    def shows_content(self) -> bool:
        return self in (Access.READ, Access.READ_TREE)


def real(path: Path | str) -> Path:
    """Unlike Path.resolve, this leaves a loop of links for the operation itself to report."""
    return Path(os.path.realpath(path))


def is_folder(path: Path) -> bool:
    """Unlike Path.is_dir, this leaves a name that is too long for the operation to report."""
    return os.path.isdir(path)  # noqa: PTH112


def from_folder(folder: Path, name: str) -> Path:
    """Unlike Path.expanduser, this takes "~$report.docx" for the plain name that it is."""
    return folder / os.path.expanduser(name)  # noqa: PTH111


def within(path: Path, folder: Path) -> bool:
    """Ignores case, as the disks of macOS and Windows do. Use it to restrict, never to permit."""
    inner, outer = str(path).casefold(), str(folder).casefold().rstrip(os.sep)
    return inner == outer or inner.startswith(outer + os.sep)


@dataclass(frozen=True)
class Bounds:
    """Every path given to it or held by it has its links resolved."""

    workspace: Path
    workspaces: tuple[Path, ...]
    """Of all agents."""
    hub_paths: tuple[Path, ...]
    """The hub's home, and its config files wherever they are."""
    media: Path
    owner: bool
    sees_memory: bool

    @cached_property
    def vaults(self) -> tuple[Path, ...]:
        usual = [Path.home() / name for name in IN_HOME] + [Path(name) for name in IN_SYSTEM]
        return (*self.hub_paths, *(real(path) for path in usual if os.path.lexists(path)))

    @cached_property
    def private(self) -> tuple[Path, ...]:
        if self.sees_memory:
            return ()
        return tuple(real(root / name) for root in self.workspaces for name in PRIVATE)

    def reading(self, path: Path, access: Access) -> Reason | None:
        """Why the caller must ask first. Raises Refused for the owner's notes."""
        if access is Access.STAT or path.as_posix() in HARMLESS_DEVICES:
            return None
        self._keep_private(path, access)
        if within(path, self.media):
            if path.is_relative_to(self.media) and not is_folder(path):
                return None  # Its random name is the permission.
            return ReasonKind.LISTS_MEDIA.of(self.media)
        if access.shows_content and self._holds_credentials(path):
            return ReasonKind.CREDENTIALS.of(path)
        if access is Access.READ_TREE:
            for vault in (*self.vaults, Path("/proc/1"), Path("/dev/mem")):
                if within(vault, path):
                    return ReasonKind.CREDENTIALS_BELOW.of(vault)
        if access is Access.LIST_TREE and within(self.media, path):
            return ReasonKind.LISTS_MEDIA.of(self.media)
        if not self.owner and not path.is_relative_to(self.workspace):
            return ReasonKind.GUEST_OUTSIDE.of(path)
        return None

    def writing(self, path: Path) -> Reason | None:
        self._keep_private(path, Access.READ)
        if self._holds_credentials(path):
            return ReasonKind.WRITES_PROTECTED.of(path)
        # Windows drops trailing dots and spaces, and "name:stream" is a part of "name".
        parts = {part.casefold().split(":")[0].rstrip(". ") for part in path.parts}
        if parts & {".git", "agents.md"} or any(within(path, own) for own in self.instructions):
            return ReasonKind.WRITES_INSTRUCTIONS.of(path)
        return None if path.is_relative_to(self.workspace) else ReasonKind.WRITES_OUTSIDE.of(path)

    @cached_property
    def instructions(self) -> tuple[Path, ...]:
        names = INSTRUCTIONS if self.owner else INSTRUCTIONS + PERSONA
        return tuple(real(root / name) for root in self.workspaces for name in names)

    def _holds_credentials(self, path: Path) -> bool:
        roots = [root for root in self.workspaces if path.is_relative_to(root)]
        for vault in self.vaults:
            # A workspace inside the hub's home is open; the home inside a workspace is not.
            if within(path, vault) and not any(vault in root.parents for root in roots):
                return True
        return not roots and named_like_credentials(path)

    def _keep_private(self, path: Path, access: Access) -> None:
        for private in self.private:
            if within(path, private):
                raise Refused(_private_message(f"{private.name} is"))
            if access is Access.READ_TREE:
                reached = private.exists()
            else:
                reached = access is Access.LIST_TREE and private.name != ".git" and private.is_dir()
            if reached and within(private, path):
                subject = f"{path} contains {private.name}, which is"
                raise Refused(_private_message(subject) + " Name a file or a subfolder instead.")


def _private_message(subject: str) -> str:
    return (
        f"{subject} private to the owner, and closed to groups and other people "
        "unless the agent's shareMemory setting is true."
    )
