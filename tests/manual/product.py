"""What the product accepts, read from its source."""

import asyncio
import json
import os
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

from tests.compatibility import internals
from tests.support.programs import free_port
from tools.web.settings import BrowserSettings, FetchSettings, SearchSettings

config_model = internals.config_model
hub_command = internals.hub_command
node_parser = internals.node_parser

# These sections leave their keys unset, and the tools' own settings hold the defaults.
LATE_DEFAULTS = {
    "browser": BrowserSettings,
    "tools.web.fetch": FetchSettings,
    "tools.web.search": SearchSettings,
}


def tool_models():
    return _contents()[0]


def slash_commands():
    return _contents()[1]


@cache
def _contents():
    """Runs a hub for a moment, in an empty home and on loopback."""

    async def read():
        async with internals.hub_contents() as (tools, _, commands):
            return tools, commands

    config = {
        "gateway": {"port": free_port(), "bind": "loopback"},
        "discovery": {"mdns": {"mode": "off"}},
        "agents": {"defaults": {"model": "anthropic/never-called"}},
        "logging": {"level": "error"},
    }
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, NODEHUB_HOME=home):
        Path(home, "config.json5").write_text(json.dumps(config))
        return asyncio.run(read())
