"""Adds an imported config to the one that the hub already has, loosening neither."""

from collections.abc import Iterator
from typing import Any

from hub.core.errors import HubError
from hub.features.config_editor.json5_edit import KeyPath
from hub.features.openclaw_import.draft import Report

# Where the two differ in these, which restrict nothing, the hub keeps its own.
_NOT_RULES = {"models", "model", "imageModel", "userTimezone", "port", "auth", "logging", "apiKey"}
_CLOSED = {("gateway", "bind"): "loopback", ("discovery", "mdns", "mode"): "off"}
_DEFAULT_PORT = 18789


def changes(
    ours: dict[str, Any], theirs: dict[str, Any], report: Report, path: KeyPath = ()
) -> Iterator[tuple[KeyPath, Any]]:
    for key, value in theirs.items():
        place, own = (*path, key), ours.get(key)
        if own == value or (own is None and value == {}):
            continue
        if isinstance(own, dict) and isinstance(value, dict):
            yield from changes(own, value, report, place)
        elif own is None or value == _CLOSED.get(place) or (key, own) == ("port", _DEFAULT_PORT):
            yield place, value
        elif key in ("deny", "denylist"):
            if added := [entry for entry in value if entry not in own]:
                yield place, [*own, *added]
        elif place in _CLOSED or _NOT_RULES.intersection(place):
            report.left_out.append(f"{'.'.join(place)}: this hub keeps its own")
        else:
            name = ".".join(place)
            raise HubError(
                f"This hub and the imported file set {name} differently. Make them agree, or run "
                f"`nodehub config unset {name}`, then import again. Nothing was changed."
            )
