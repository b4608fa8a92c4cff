"""How to add a chat app's libraries, for the way in which nodehub was installed."""

import json
import sys
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from hub.features.channels.names_and_ids import platform_of


def explain_missing(error: ImportError, accounts: Iterable[str]) -> str:
    fix = how_to_add(map(platform_of, accounts))
    if "libmagic" in str(error):
        fix = "Run `sudo apt install libmagic1` or `brew install libmagic`"
    return f"A library is missing ({error}). {fix}, then restart the hub."


def how_to_add(wanted: Iterable[str]) -> str:
    """uv removes the extras that a command does not name, so `wanted` is all that are in use."""
    package, prefix = metadata.distribution("nodehub"), Path(sys.prefix)
    extras = {*wanted} & {*package.metadata.get_all("Provides-Extra", [])}
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    editable = origin.get("dir_info", {}).get("editable")
    source = origin.get("url", "PATH-OR-URL")
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        source = f"{vcs['vcs']}+{source}" + (f"@{revision}" if revision else "")

    def requirement() -> str:
        return f'{"-e " if editable else ""}"nodehub[{",".join(sorted(extras))}] @ {source}"'

    if (receipt := prefix / "uv-receipt.toml").exists():
        for entry in tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"]:
            extras.update(entry.get("extras", ()) if entry["name"] == "nodehub" else ())
        return f"Run `uv tool install --force {requirement()}`"
    if (prefix / "pipx_metadata.json").exists():
        return f"Run `pipx install --force {requirement()}`"
    if (package.read_text("INSTALLER") or "").strip() != "uv":
        return f"Run `{sys.executable} -m pip install {requirement()}`"
    if editable:
        options = " ".join(f"--extra {extra}" for extra in sorted(extras))
        return f"In {url2pathname(urlsplit(source).path)} run `uv sync {options}`"
    return f"Run `uv pip install --python {sys.executable} {requirement()}`"
