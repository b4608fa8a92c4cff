"""Prints, as JSON, what the nodehub in this interpreter accepts.

It is run as a script, so that a release's own Python can run it too. Standard input holds a
JSON object of configs to try.
"""

import asyncio
import json
import os
import re
import sys

import internals
from inputs import Inputs


def public_routes(routes):
    """Routes under /api/ are internal, except for the one that the manual documents."""
    return {
        f"{method} {re.sub(r'{[^}:]*', '{', route.path)}"
        for route in routes
        for method in route.methods
        if not route.path.startswith("/api/") or route.path == "/api/canvases"
    }


def refusals(configs):
    for name, text in configs.items():
        for variable in re.findall(r"\$\{(\w+)\}", text):
            os.environ[variable] = "123456:a-value-that-is-long-enough"
        try:
            internals.load_config(text)
        except Exception as error:
            yield f"{name}: {error}"


async def describe(configs):
    inputs = Inputs()
    roots = {
        "nodehub": inputs.of_command(internals.hub_command(), "nodehub"),
        "nodehub-node": inputs.of_parser(internals.node_parser(), internals.node_service_actions()),
        "config": inputs.of_model(internals.config_model()),
    }
    async with internals.hub_contents() as (tools, routes, slash_commands):
        roots |= {f"tool {name}": inputs.of_model(model) for name, model in tools.items()}
        names = [f"route {route}" for route in public_routes(routes)]
        names += [f"slash command /{name}" for name in slash_commands]
    return {
        "inputs": {"roots": roots, "objects": inputs.objects},
        "names": sorted(names),
        "refused": list(refusals(configs)),
    }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(describe(json.load(sys.stdin)))))
