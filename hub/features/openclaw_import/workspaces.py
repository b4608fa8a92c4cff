"""Copies OpenClaw's workspaces into the hub's own. The originals stay as they are."""

import filecmp
import os
import shutil
from pathlib import Path

from hub.core.config.schema import Config
from hub.features.openclaw_import.draft import ConfigDraft


def take_locations(draft: ConfigDraft, config: Config, folder: Path) -> dict[str, Path]:
    """Where each agent's workspace is. The keys leave the draft, so the hub uses its copies."""
    for place in (("agents", "defaults"), *draft.agents().values()):
        draft.take(*place, "workspace")
    located = {}
    for name, agent in config.all_agents.items():
        written = Path(agent.workspace.replace("\\", "/")).expanduser()
        # A folder that was copied from another machine has its workspace beside the config.
        candidates = [folder / written, folder / written.name]
        if found := next(filter(Path.is_dir, candidates), None):
            located[name] = found.resolve()
        else:
            draft.report.left_out.append(f'the workspace of "{name}": {candidates[0]} is not there')
    return located


def copy(source: Path, target: Path, aside: Path) -> None:
    """A file that is in the way moves to `aside`."""

    def keep_and_copy(origin: Path, destination: Path) -> None:
        if os.path.lexists(destination):
            if origin.is_symlink() or filecmp.cmp(origin, destination, shallow=False):
                return
            kept = aside / destination.relative_to(target)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(destination, kept)
        shutil.copy2(origin, destination, follow_symlinks=False)

    for folder, folders, files in os.walk(source):
        here = target / Path(folder).relative_to(source)
        here.mkdir(parents=True, exist_ok=True)
        for name in (*folders, *files):
            origin = Path(folder, name)
            if origin.is_symlink() or origin.is_file():
                keep_and_copy(origin, here / name)
