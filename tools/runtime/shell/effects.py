"""What a read-only command looks at."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tools.fs.access import Access


@dataclass(frozen=True)
class PathRead:
    path: str
    access: Access
    follows_links: bool = False


@dataclass(frozen=True)
class Repository:
    """Git obeys the settings of the repository around `folder`, and may show all its files."""

    folder: str
    shows_content: bool


@dataclass(frozen=True)
class ProjectFile:
    """A file of this name, in the working folder or above, can make the program run another."""

    name: str


@dataclass(frozen=True)
class ShowsEnvironment:
    names: tuple[str, ...] = ()
    """Empty for all of it."""


Effect = PathRead | Repository | ProjectFile | ShowsEnvironment
Reader = Callable[[str, Sequence[str]], Sequence[Effect]]
"""Takes a program's name and arguments, and raises Unsafe unless they only read."""


def looks(paths: Iterable[str], access: Access, follows_links: bool = False) -> list[Effect]:
    return [PathRead(path, access, follows_links) for path in paths if path != "-"]
