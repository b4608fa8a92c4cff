"""Connects the command and file tools to the config, the store and the chats."""

TOOLS = [
    "tools.runtime.exec:exec_",
    "tools.runtime.process:process",
    "tools.fs.read:read",
    "tools.fs.write:write",
    "tools.fs.edit:edit",
    "tools.fs.apply_patch:apply_patch",
]
