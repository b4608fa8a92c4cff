"""Reads OpenClaw's config with its `$include`s, and the variables that go with it."""

from pathlib import Path
from typing import Any

from hub.core.config import loading
from hub.core.errors import HubError
from hub.features.openclaw_import.draft import ConfigDraft

MAX_FILES = 100


def read_config(path: Path) -> dict[str, Any]:
    data = _read(path, (), [])
    if not isinstance(data, dict):
        raise HubError(f"{path} is not an OpenClaw config, which is one object in {{ braces }}.")
    return data


def _read(path: Path, parents: tuple[Path, ...], seen: list[Path]) -> Any:
    seen.append(path)
    if path.resolve() in parents or len(seen) > MAX_FILES:
        raise HubError(f"{path}: $include goes in a circle, or names over {MAX_FILES} files.")

    def resolve(value: Any) -> Any:
        if isinstance(value, list):
            return [resolve(item) for item in value]
        if not isinstance(value, dict):
            return value
        own = {key: resolve(item) for key, item in value.items() if key != "$include"}
        names = value.get("$include", [])
        merged: Any = {}
        for name in names if isinstance(names, list) else [names]:
            included = path.parent / Path(str(name)).expanduser()
            merged = _merge(merged, _read(included, (*parents, path.resolve()), seen))
        return _merge(merged, own) if own else merged

    return resolve(loading.parse(loading.read_text(path), path))


def _merge(base: Any, top: Any) -> Any:
    if isinstance(base, dict) and isinstance(top, dict):
        return {**base, **{key: _merge(base.get(key), value) for key, value in top.items()}}
    return [*base, *top] if isinstance(base, list) and isinstance(top, list) else top


def take_variables(draft: ConfigDraft, folder: Path) -> dict[str, str]:
    """From the `env` block, and from the `.env` file, which wins over it."""
    block = {**draft.section("env"), **draft.section("env", "vars")}
    draft.take("env")
    inline = {
        name: value
        for name, value in block.items()
        if isinstance(value, str) and name.isidentifier()
    }
    for name in block.keys() - inline.keys() - {"vars"}:
        draft.report.left_out.append(f"env.{name}: it is not a variable")
    return inline | loading.read_env(folder / ".env")
