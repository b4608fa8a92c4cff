"""The Git commands that only read."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from tools.fs.access import Access
from tools.fs.approval_reasons import ReasonKind
from tools.runtime.shell.effects import Effect, Repository, looks
from tools.runtime.shell.options import Unsafe, forbid, operands, split
from tools.runtime.shell.words import ApproximateWord

_NAMES_ONLY = {*"status rev-parse ls-files ls-tree describe merge-base show-ref".split()}
_CONTENT = {*"log show diff blame grep shortlog rev-list cat-file".split()}
_ACTING = (
    "--output --ext-diff --no-index --open-files-in-pager --contents --show-signature --help "
    "--ignore-revs-file --exclude-from --pathspec-from-file -O"
)
_READS_FILE = {"blame": "-S", "grep": "-f", "ls-files": "-X"}
_LISTING = (
    "-arvl --all --remotes --verbose --list --show-current --color --no-color --sort= --format= "
    "--contains= --points-at= --merged --no-merged"
)
_FORMS = {
    "remote": r"(-v|--verbose|get-url \w[\w.-]*)?",
    "stash": "list",
    "worktree": "list",
    "reflog": r"(show)?( ?(-n )?-?\d+)?",
    "config": r"(--global |--local )?(--get )?(user\.(name|email)|init\.defaultBranch"
    r"|remote\.[\w-]+\.url|core\.(autocrlf|editor))",
}
_STASH_SHOW = r"show( (-p|--patch|--stat|--name-only|\d+|stash@\{\d+\}))*"
_NAMES_IN_CONFIG = re.compile(
    r'^\s?((url|fetch|merge|remote|name|email) = .*|\[(branch|remote) "[^"\n]*"\])$', re.MULTILINE
)
_RUNS_PROGRAMS = re.compile(
    "fsmonitor|hookspath|textconv|external|command|program|pager|include|filter|worktree"
    "|promisor|partialclone",
    re.IGNORECASE,
)


def git(program: str, args: Sequence[str]) -> list[Effect]:
    start = split(program, args, "-P -C= --no-pager --no-optional-locks", in_order=True)
    action, *rest = start.operands or ["help"]
    if isinstance(action, ApproximateWord):
        raise Unsafe(ReasonKind.UNCLEAR.of(f"git {action}"))
    folder = posixpath.join(".", *start.values("-C"))
    if action in _NAMES_ONLY | _CONTENT:
        forbid(f"git {action}", rest, f"{_ACTING} {_READS_FILE.get(action, '')}")
        verbose = action == "status" and any(re.match(r"-\w*v|--v", arg) for arg in rest)
        # Given a path outside the repository, diff compares any two files or folders.
        paths = [posixpath.join(folder, path) for path in operands(rest) if action == "diff"]
        return [Repository(folder, action in _CONTENT or verbose), *looks(paths, Access.READ_TREE)]
    if action == "stash" and re.fullmatch(_STASH_SHOW, " ".join(rest)):
        return [Repository(folder, shows_content=True)]
    if action in ("branch", "tag"):
        found = split(f"git {action}", rest, _LISTING)
        if not found.operands or found.has("-l --list"):
            return [Repository(folder, shows_content=False)]
    elif action in _FORMS and re.fullmatch(_FORMS[action], " ".join(rest)):
        return [Repository(folder, shows_content=False)]
    raise Unsafe(ReasonKind.NOT_READ_ONLY.of(" ".join(["git", action, *rest[:1]])))


def repository_around(folder: Path) -> Path | None:
    for top in (folder, *folder.parents):
        if (top / ".git" / "HEAD").exists() or (top / ".git").is_file() or _looks_bare(top):
            return top
    return None


def _looks_bare(folder: Path) -> bool:
    inside = any((folder / name).exists() for name in ("objects", "commondir"))
    return inside and (folder / "HEAD").exists()


def planted_in(top: Path) -> Path | None:
    """A file with which even `git status` could start a program."""
    if _looks_bare(top):
        return top / "config"  # Git obeys any folder of this shape, whatever its name.
    git_folder = top / ".git"
    config = git_folder / "config"
    for indirect in (git_folder, git_folder / "commondir", git_folder / "hooks/post-index-change"):
        if indirect.is_file():
            return indirect
    if config.is_file():
        with config.open(errors="replace") as file:
            if _RUNS_PROGRAMS.search(_NAMES_IN_CONFIG.sub("", file.read(1 << 20))) or file.read(1):
                return config
    return None
