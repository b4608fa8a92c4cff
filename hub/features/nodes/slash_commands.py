"""The slash commands that use nodes. They need no model, and pass policy like any call."""

from hub.core.agent.slash_commands import Command, UseTool
from tools.caller import Caller


def _command(name: str, tool: str, english: str, chinese: str) -> Command:
    async def run(node: str, _: Caller) -> UseTool:
        node = node.strip("\"'“”")
        return UseTool(tool, {"node": node} if node else {})

    return Command(name, (english, chinese), run, usage="[NODE]")


COMMANDS = (
    _command("nodes", "node_list", "List paired devices", "列出已配对的设备"),
    _command("snap", "node_camera", "Take a photo with a device", "用设备拍一张照片"),
    _command("screen", "node_screen", "Take a screenshot of a device", "截取设备的屏幕"),
)
