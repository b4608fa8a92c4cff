"""`nodehub mcp`."""

import sys

import typer

app = typer.Typer()


@app.command()
def mcp() -> None:
    """Offer the tools in mcp.serve.tools to the MCP client that starts this command."""
    import asyncio

    from hub.core.cli_support.hub_client import HubClient
    from hub.features.mcp.stdio_proxy import serve_stdio

    if sys.stdin.isatty():
        print(
            "This speaks MCP on standard input and output. Put `nodehub mcp` in an MCP client's "
            "config, and name the tools for it in mcp.serve.tools. Ctrl-D ends it.",
            file=sys.stderr,
        )
    asyncio.run(serve_stdio(HubClient()))
