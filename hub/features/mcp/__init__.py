"""The Model Context Protocol, as a client of other servers and as a server."""

SURFACES = ("mcp",)
