"""The HTTP API: its routes for chat and tool calls, and its reports on the hub."""
