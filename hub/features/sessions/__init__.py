"""Sub-agents, and messages between sessions."""

TOOLS = [
    "tools.sessions.list_and_history:session_status",
    "tools.sessions.list_and_history:session_list",
    "tools.sessions.list_and_history:session_history",
    "tools.sessions.spawn_and_send:session_send",
    "tools.sessions.spawn_and_send:session_spawn",
]
