"""Refuses a merge in which a rule of one config is overridden by a key of the other."""

from collections.abc import Iterator

from hub.core.config.agents import Agents
from hub.core.config.schema import Agent, Config
from hub.core.errors import HubError
from hub.core.policy.decide import decide
from hub.core.policy.names import BUILT_IN
from hub.features.runtime.config import RuntimeToolKeys, SandboxKeys
from hub.features.runtime.settings import exec_mode
from tools.caller import Principal

_OWNER = Principal(surface="cli", sender="owner", owner=True)
# Each scale runs from the strictest value to the loosest.
_SCALES = {
    "tools.exec.mode": ("deny", "allowlist", "ask", "full"),
    "sandbox.mode": ("all", "non-main", "off"),
    "sandbox.workspaceAccess": ("none", "ro", "rw"),
    "sandbox.scope": ("session", "agent", "shared"),
}


def refuse_widening(merged: Config, imported: Config, own: Config) -> None:
    pairs = [
        (agent, merged.all_agents.get(name) or merged.agent())
        for source in (imported, own)
        for name, agent in source.all_agents.items()
    ]
    # Chats that name no agent move to whichever is the default afterwards.
    pairs += [(source.agent(), merged.agent()) for source in (imported, own)]
    # What this hub says of all its agents holds for those that the import adds.
    shared = Config(models=own.models, tools=own.tools, agents=Agents(defaults=own.agents.defaults))
    pairs += [
        (shared.agent(), agent)
        for name, agent in merged.all_agents.items()
        if name not in own.all_agents
    ]
    for before, after in pairs:
        for found in (
            *_tools(before, after),
            *_commands(before, after),
            *_visibility(before, after),
        ):
            raise HubError(
                f'Together, the two configs would {found}, for the agent "{after.id}". Remove one '
                "of the two rules, then import again. Nothing was changed."
            )


def runs_unasked(agent: Agent) -> bool:
    return _mode(agent) == ("full", False)


def _mode(agent: Agent) -> tuple[str, bool]:
    return exec_mode([RuntimeToolKeys.of(block).exec for _, block in agent.tool_blocks])


def _looser(key: str, before: str, after: str) -> Iterator[str]:
    if _SCALES[key].index(after) > _SCALES[key].index(before):
        yield f'loosen {key} from "{before}" to "{after}"'


def _tools(before: Agent, after: Agent) -> Iterator[str]:
    was = decide(BUILT_IN, before.tool_blocks, _OWNER)
    for tool, now in decide(BUILT_IN, after.tool_blocks, _OWNER).items():
        if now.allowed and not was[tool].allowed:
            yield f"allow {tool}: {now.why}, although {was[tool].why}"


def _commands(before: Agent, after: Agent) -> Iterator[str]:
    blocks = [RuntimeToolKeys.of(block).exec for _, block in before.tool_blocks]
    # A config that sets no mode has no rule to lose.
    if not any(block.mode or block.security or block.ask for block in blocks):
        return
    (was, asked_always), (now, asks_always) = _mode(before), _mode(after)
    # Where every command asks, "full" runs no more than "ask" does.
    yield from _looser("tools.exec.mode", was, "ask" if asks_always and now == "full" else now)
    if asked_always and not asks_always and now != "deny":
        yield 'drop tools.exec.ask: "always"'
    added = {*RuntimeToolKeys.of(after.settings.tools).exec.safe_bins} - {
        *RuntimeToolKeys.of(before.settings.tools).exec.safe_bins
    }
    if added and was != "full":
        yield f"add {', '.join(sorted(added))} to tools.exec.safeBins"


def _visibility(before: Agent, after: Agent) -> Iterator[str]:
    if (
        RuntimeToolKeys.of(before.settings.tools).fs.workspace_only
        and not RuntimeToolKeys.of(after.settings.tools).fs.workspace_only
    ):
        yield "switch off tools.fs.workspaceOnly"
    was, now = SandboxKeys.of(before.settings).sandbox, SandboxKeys.of(after.settings).sandbox
    if was.mode == "off":
        return
    yield from _looser("sandbox.mode", was.mode, now.mode)
    yield from _looser("sandbox.workspaceAccess", was.workspace_access, now.workspace_access)
    if "scope" in was.model_fields_set:
        yield from _looser("sandbox.scope", was.scope, now.scope)
    if now.docker.network not in ("none", was.docker.network):
        yield f'set sandbox.docker.network to "{now.docker.network}"'
    if added := {*now.docker.binds} - {*was.docker.binds}:
        yield f"add {', '.join(sorted(added))} to sandbox.docker.binds"
    if was.docker.read_only_root and not now.docker.read_only_root:
        yield "switch off sandbox.docker.readOnlyRoot"
    if "ALL" not in now.docker.cap_drop and {*was.docker.cap_drop} - {*now.docker.cap_drop}:
        yield "shorten sandbox.docker.capDrop"
