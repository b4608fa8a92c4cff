"""Showing which rule decides each tool."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from hub.core.cli_support.common import (
    AgentOption,
    ConfigOption,
    JsonOption,
    print_json,
    print_table,
)
from hub.core.errors import ConfigError, HubError
from hub.core.home import Home

app = typer.Typer()


@app.command()
def policy(
    config: ConfigOption = None,
    agent: AgentOption = None,
    sender: Annotated[
        str | None,
        typer.Option(
            metavar="CHANNEL:ID",
            help="Decide for this account: an owner only if commands.ownerAllowFrom lists it.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show which tools are allowed, and the rule that decides each. Needs no running hub."""
    from hub.core.config.loading import check, load
    from hub.core.policy.decide import Decision, decide
    from hub.core.policy.names import BUILT_IN, GROUP_OF
    from hub.core.providers.catalog import configured_models
    from hub.features.runtime.config import RuntimeToolKeys
    from hub.features.runtime.settings import exec_mode
    from tools.caller import Principal
    from tools.runtime.settings import SWITCHED_OFF

    home = Home.locate()
    first_start = config is None and not home.config.exists()
    loaded = (
        check({}, home.config, home.env) if first_start else load(config or home.config, home.env)
    )
    try:
        chosen = loaded.config.agent(agent)
    except HubError as error:
        raise ConfigError(str(error)) from None
    surface, _, name = (sender or "cli:owner").partition(":")
    if not name:
        raise typer.BadParameter("write it like telegram:12345.", param_hint="--sender")
    owner = sender is None or sender in loaded.config.commands.owner_allow_from
    principal = Principal(surface=surface, sender=name, owner=owner)
    model = next(iter(configured_models(loaded.config, loaded.env, chosen.id)), None)
    decisions = decide(BUILT_IN, chosen.tool_blocks, principal, model)
    if exec_mode([RuntimeToolKeys.of(block).exec for _, block in chosen.tool_blocks])[0] == "deny":
        off = [tool for tool in ("exec", "node_run") if decisions[tool].allowed]
        decisions |= dict.fromkeys(off, Decision(False, SWITCHED_OFF))

    for warning in loaded.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if as_json:
        tools = {tool: asdict(decision) for tool, decision in decisions.items()}
        print_json({"agent": chosen.id, "tools": tools, "warnings": loaded.warnings})
    else:
        print_table(
            ("Group", "Tool", "Allowed", "Why"),
            (
                (GROUP_OF[tool], tool, "yes" if decision.allowed else "no", decision.why)
                for tool, decision in decisions.items()
            ),
        )
