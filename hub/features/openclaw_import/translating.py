"""Rules that OpenClaw states in another place, in other words or merely by its defaults."""

from pathlib import Path

from pydantic import ValidationError

from hub.core.policy.names import first_covering
from hub.features.channels import PLATFORMS
from hub.features.openclaw_import.draft import ConfigDraft, Place, walk
from hub.features.openclaw_import.source import read_config
from hub.features.runtime.config import Exec
from hub.features.runtime.settings import exec_mode

_SEARCH_PLUGINS = ("brave", "google", "xai", "firecrawl", "searxng")
# Tools that OpenClaw lacks, and the tool of its own that does their job there.
_SAME_JOB = {"cron": ("rule", "webhook"), "write": ("memory_save",)}


def translate(draft: ConfigDraft, folder: Path) -> None:
    _tool_lists(draft)
    _channels(draft)
    _plugins(draft)
    _memory_search(draft)
    _defaults(draft)
    _approvals_file(draft, folder / "exec-approvals.json")
    if denied := draft.names("gateway", "nodes", "denyCommands"):
        current = ("gateway", "nodes", "commands", "deny")
        draft.put(current, [*draft.names(*current), *denied])
    draft.take("gateway", "nodes", "denyCommands")
    for place, _ in list(walk(draft.data)):
        if place[-2:] == ("docker", "setupCommand"):
            draft.leave_out(place, "build an image that has it, and name that in `image`")
        elif place[-1:] == ("agentId",) or (place[:2], place[3:]) == (("agents", "list"), ("id",)):
            draft.put(place, str(draft.get(*place)).lower())


def _tool_lists(draft: ConfigDraft) -> None:
    for place, block in list(walk(draft.data)):
        if "tools" not in place or not isinstance(block, dict) or place[-1] == "agentToAgent":
            continue
        if "allow" in block and not draft.names(*place, "allow"):
            draft.leave_out((*place, "allow"), "an empty list restricts nothing")
        if "allow" in block and "alsoAllow" in block:
            draft.leave_out((*place, "alsoAllow"), "it cannot stand beside allow")
        denied = [name.strip().lower() for name in draft.names(*place, "deny")]
        for theirs, ours in _SAME_JOB.items():
            if first_covering(denied, theirs) and place[0] != "gateway":
                uncovered = [tool for tool in ours if not first_covering(denied, tool)]
                draft.deny(place, uncovered, f"it denies {theirs}")


def _channels(draft: ConfigDraft) -> None:
    shared = draft.take("channels", "defaults", "groupPolicy")
    for name in PLATFORMS:
        channel = draft.section("channels", name)
        if channel and shared:
            channel.setdefault("groupPolicy", shared)
        direct = draft.section("channels", name, "dm")
        for theirs, ours in (("policy", "dmPolicy"), ("allowFrom", "allowFrom")):
            if theirs in direct:
                channel.setdefault(ours, direct.pop(theirs))
        if direct.pop("enabled", True) is False:
            channel["dmPolicy"] = "disabled"
        if not direct:
            channel.pop("dm", None)


def _plugin_is_off(draft: ConfigDraft, name: str) -> bool:
    return (
        draft.get("plugins", "enabled") is False
        or draft.get("plugins", "entries", name, "enabled") is False
        or name in draft.names("plugins", "deny")
    )


def _plugins(draft: ConfigDraft) -> None:
    for name in (*PLATFORMS, *_SEARCH_PLUGINS):
        place = ("channels", name) if name in PLATFORMS else ("plugins", "entries", name)
        is_unlisted = name not in (draft.names("plugins", "allow") or [name])
        if (is_unlisted or _plugin_is_off(draft, name)) and draft.get(*place) is not None:
            draft.tighten((*place, "enabled"), False, "its plugin was off")
    for tool in ("browser", "canvas"):
        if _plugin_is_off(draft, tool):
            draft.deny(("tools",), [tool], "its plugin was off")
    if draft.get("canvasHost", "enabled") is False:
        draft.deny(("tools",), ["canvas"], "canvasHost was off")


def _memory_search(draft: ConfigDraft) -> None:
    """Notes must not go to an embedding server that OpenClaw did not send them to."""
    is_off = (
        _plugin_is_off(draft, "memory-core")
        or draft.get("plugins", "slots", "memory") not in (None, "memory-core")
        or draft.get("memory", "backend") == "qmd"
    )
    own = [(place, place) for place in draft.agents().values()]
    for theirs, agent in (((), ("agents", "defaults")), *own):
        place = (*agent, "memorySearch")
        if newer := draft.section(*theirs, "memory", "search"):
            draft.take(*theirs, "memory", "search")
            draft.put(place, draft.section(*place) | newer)
            if not draft.get(*theirs, "memory"):
                draft.take(*theirs, "memory")
        if is_off and draft.get(*place):
            draft.tighten((*place, "enabled"), False, "OpenClaw's own memory search was off")


def _defaults(draft: ConfigDraft) -> None:
    why = "that is OpenClaw's default"
    if draft.get("gateway", "bind") is None:
        draft.tighten(("gateway", "bind"), "loopback", why)
    if draft.get("hooks") and draft.get("hooks", "enabled") is None:
        draft.tighten(("hooks", "enabled"), False, why)
    if draft.get("tools", "sessions", "visibility") is None:
        draft.tighten(("tools", "sessions", "visibility"), "tree", why)
    if len(draft.agents()) > 1 and draft.get("tools", "agentToAgent", "enabled") is None:
        draft.tighten(("tools", "agentToAgent", "enabled"), False, why)


def _approvals_file(draft: ConfigDraft, path: Path) -> None:
    """OpenClaw goes by the stricter of this file and its config."""
    if not path.exists():
        return
    stored, agents = ConfigDraft(read_config(path), draft.report), draft.agents()
    draft.report.left_out.append(f"{path}: its allowlists; those commands will ask again")
    shared = ("agents", "defaults") if draft.get("agents", "defaults", "tools", "exec") else ()
    for name, place in (agents or {"main": shared}).items():
        rules = stored.section("defaults") | stored.section("agents", "*")
        rules |= stored.section("agents", name)
        if rules.get("security") == "deny":
            draft.deny((*place, "tools"), ["exec"], f"{path.name} denies commands")
        else:
            _stricter_mode(draft, place, rules, f"{path.name} says so")


def _stricter_mode(
    draft: ConfigDraft, agent: Place, rules: dict[str, object], because: str
) -> None:
    keys, at = ("mode", "security", "ask"), (*agent, "tools", "exec")
    levels = (("tools", "exec"), ("agents", "defaults", "tools", "exec"), at)
    try:
        blocks = [Exec.model_validate({k: draft.get(*level, k) for k in keys}) for level in levels]
    except ValidationError:
        return  # Pruning leaves such a block out, and denies exec for it.
    before = mode, always = exec_mode(blocks)
    always = always or rules.get("ask") == "always"
    if rules.get("security") == "allowlist":
        asks = always or rules.get("ask", "on-miss" if mode == "ask" else "off") != "off"
        mode = "ask" if asks and mode != "allowlist" else "allowlist"
    if before[0] == "deny" or (mode, always) == before:
        return
    for key in keys:
        draft.take(*at, key)
    if always:
        draft.put((*at, "security"), "full" if mode == "full" else "allowlist")
        draft.tighten((*at, "ask"), "always", because)
    else:
        draft.tighten((*at, "mode"), mode, because)
