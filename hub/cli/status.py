"""`nodehub status`."""

from datetime import datetime

import typer

from hub.core.cli_support.common import JsonOption, print_json, print_table
from hub.core.cli_support.hub_client import HubClient, HubDown
from hub.core.home import Home

app = typer.Typer()
_PATIENCE_SECONDS = 10


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Show whether the hub runs, with its model, nodes and channels. Exits with 1 if not."""
    home = Home.locate()
    hub = HubClient(home, timeout=_PATIENCE_SECONDS)
    try:
        report = hub.get("/api/status")
        nodes, channels = hub.get("/api/nodes")["nodes"], hub.get("/channels")["channels"]
    except HubDown:
        if not as_json:
            raise
        print_json({"running": False, "home": str(home.root)})
        raise typer.Exit(1) from None
    if as_json:
        del report["commands"]
        about = {"running": True, "home": str(home.root)}
        return print_json({**about, **report, "nodes": nodes, "channels": channels})
    started = datetime.fromtimestamp(report["started"]).astimezone()
    rows = [("Hub", f"running since {started:%Y-%m-%d %H:%M}, on {home.root}")]
    for agent in report["agents"]:
        name = f"Model of {agent['id']}" if len(report["agents"]) > 1 else "Model"
        rows.append((name, agent["model"] or "none; `nodehub doctor` says how to add one"))
    rows += [(part["name"], part["summary"]) for part in report["parts"]]
    rows += [(f"Node {node['name']}", node["state"]) for node in nodes]
    if not channels:
        rows.append(("Channels", "none"))
    print_table(("Part", "State"), rows)
