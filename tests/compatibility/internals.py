"""All that this folder imports from the product. When code moves, change only this file."""

from contextlib import asynccontextmanager
from pathlib import Path

from typer.main import get_command

from hub.app import running
from hub.cli.app import app
from hub.core.config.loading import check, parse
from hub.core.config.schema import Config
from hub.core.home import Home
from node_client.cli import _parser
from node_client.system_service import ACTIONS


def hub_command():
    return get_command(app)


def node_parser():
    return _parser()


def node_service_actions():
    return ACTIONS


def config_model():
    return Config


def load_config(text):
    """Raises if the hub would refuse this config."""
    path = Path("example.json5")
    check(parse(text, path), path, Path("no.env"))


@asynccontextmanager
async def hub_contents():
    """Starts a hub in NODEHUB_HOME. Gives its tools' models, its routes and its slash commands."""
    async with running(Home.locate()) as hub:
        tools = {name: hub.tools.get(name).params for name in hub.tools.names()}
        yield tools, hub.http.router.routes, list(hub.commands.all)
