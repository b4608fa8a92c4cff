"""The slash commands that use nodes. They need no model, and pass policy like any call."""

from hub.core.agent.slash_commands import Command, UseTool
from tools.caller import Caller
from tools.translation import Strings, Text

STRINGS = Strings(__file__)


def _command(name: str, tool: str, help_text: Text) -> Command:
    async def run(node: str, _: Caller) -> UseTool:
        node = node.strip("\"'“”")
        return UseTool(tool, {"node": node} if node else {})

    return Command(name, help_text, run, usage="[NODE]")


COMMANDS = (
    _command("nodes", "node_list", STRINGS["help.nodes"]),
    _command("snap", "node_camera", STRINGS["help.snap"]),
    _command("screen", "node_screen", STRINGS["help.screen"]),
)
