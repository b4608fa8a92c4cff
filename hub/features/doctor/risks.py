"""Settings that are each valid, and dangerous together."""

from collections.abc import AsyncIterator, Iterator, Sequence

from hub.core.config.schema import Agent, Config
from hub.core.policy.decide import decide
from hub.core.policy.names import GROUPS, opens
from hub.features.automation.config import AutomationKeys
from hub.features.channels.account import Account
from hub.features.channels.config import ChannelKeys
from hub.features.channels.names_and_ids import platform_of
from hub.features.doctor.finding import CheckContext, Finding
from hub.features.runtime.config import RuntimeToolKeys, SandboxKeys
from hub.features.runtime.settings import exec_mode
from tools.caller import Principal

_CONTAINED = (*GROUPS["runtime"], *GROUPS["fs"])
"""What a sandbox confines."""
_POWERFUL = (*_CONTAINED, *GROUPS["nodes"][1:], *GROUPS["automation"], "browser", "home_call")
_SHORTEST_TOKEN = 16


async def risky_mixes(subject: CheckContext) -> AsyncIterator[Finding]:
    risks = list(dict.fromkeys(_risks(subject.config)))
    for risk in risks:
        yield Finding("Risks", "warn", risk)
    if not risks:
        yield Finding("Risks", "ok", "No risky mix of settings.")


def _risks(config: Config) -> Iterator[str]:
    for name, account in ChannelKeys.of(config).channels.active.items():
        if _lets_strangers_in(account):
            yield from _open_channel(config, name, account)
    owner = Principal(surface="cli", sender="owner", owner=True)
    for agent in config.all_agents.values():
        tools = _allowed(agent, owner, ("exec", "fetch", "browser", "search"))
        if "exec" in tools and len(tools) > 1 and _runs_anything(agent):
            yield (
                f'The agent "{agent.id}" reads the web and runs any command unasked, so a web page '
                'could steer it. Set tools.exec.mode to "ask", or sandbox.mode to "all".'
            )
    if AutomationKeys.of(config).hooks.enabled and opens(
        AutomationKeys.of(config).hooks.tools, "exec"
    ):
        yield "Whoever holds hooks.token can run commands. Take exec out of hooks.tools."
    gateway = config.gateway
    if gateway.bind == "lan" and gateway.http.allow_lan:
        yield "Tokens cross the network unencrypted. Remove gateway.http.allowLan and use HTTPS."
    if gateway.auth.token and len(gateway.auth.token) < _SHORTEST_TOKEN:
        yield "gateway.auth.token is short enough to guess. Remove it, and the hub makes its own."


def _lets_strangers_in(account: Account) -> bool:
    anyone = "*" in account.allow_from and account.dm_policy != "disabled"
    in_groups = account.group_policy == "open" or (
        account.group_policy == "allowlist"
        and ("*" in (account.group_allow_from or ()) or "*" in account.groups)
    )
    return anyone or in_groups


def _open_channel(config: Config, name: str, account: Account) -> Iterator[str]:
    platform = platform_of(name)
    bindings = [
        binding for binding in ChannelKeys.of(config).bindings if binding.match.channel == platform
    ]
    agents = [binding.agent_id for binding in bindings]
    whole = ("*", name.partition("/")[2] or "default")
    if not any(
        b.match.account_id in whole and not (b.match.peer or b.match.guild_id or b.match.team_id)
        for b in bindings
    ):
        agents.append(config.default_agent)
    for agent in map(config.agent, agents):
        stranger = Principal(surface=platform, sender="stranger")
        boxed = _CONTAINED if SandboxKeys.of(agent.settings).sandbox.mode != "off" else ()
        tools = _allowed(agent, stranger, [t for t in _POWERFUL if t not in boxed], account)
        if tools:
            yield (
                f'{name} is open to strangers, and the agent "{agent.id}" gives them '
                f"{', '.join(tools)}. Deny these in channels.{platform}.tools, or narrow its "
                "allowFrom and groupPolicy."
            )


def _allowed(
    agent: Agent, principal: Principal, tools: Sequence[str], account: Account | None = None
) -> list[str]:
    narrowing = [("channel", account.tools)] if account and account.tools else []
    decisions = decide(tools, agent.tool_blocks, principal, None, narrowing)
    return [tool for tool, decision in decisions.items() if decision.allowed]


def _runs_anything(agent: Agent) -> bool:
    mode, always_asks = exec_mode(
        [RuntimeToolKeys.of(block).exec for _, block in agent.tool_blocks]
    )
    return (
        mode == "full" and not always_asks and SandboxKeys.of(agent.settings).sandbox.mode != "all"
    )
