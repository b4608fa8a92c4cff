import asyncio
import base64
import os
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.stdio import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from tests.support.hubs import TOKEN
from tests.support.programs import eventually, installed

OWN_TOKEN = "a-token-for-mcp-alone"


@asynccontextmanager
async def over_http(hub, token=TOKEN, mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
        Client(streamable_http_client(f"{hub.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def over_stdio(hub):
    env = {**os.environ, **hub.env}
    return Client(StdioServerParameters(command=installed("nodehub"), args=["mcp"], env=env))


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_gets_only_the_named_tools_and_is_no_owner(start_hub, mode):
    hub = await start_hub(tools={"deny": ["memory_get"]})
    await hub.call("memory_save", text="The safe code is 4711")
    await hub.call("memory_save", text="The gate code is 1234", shared=True)

    async with over_http(hub, mode=mode) as client:
        assert await names(client) == []
        hub.configure(mcp={"serve": {"tools": ["group:memory"]}})
        assert await names(client) == ["memory_search", "memory_save"]
        found = await client.call_tool("memory_search", {"query": "code"})
        unnamed = await client.call_tool("session_status", {})
        denied = await client.call_tool("memory_get", {"path": "MEMORY.md"})

    assert "1234" in found.content[0].text and "4711" not in found.content[0].text
    assert unnamed.is_error and "mcp.serve.tools" in unnamed.content[0].text
    assert denied.is_error and "tools.deny" in denied.content[0].text


async def test_its_own_token_opens_mcp_and_nothing_else(start_hub):
    hub = await start_hub(mcp={"serve": {"tools": ["session_status"], "token": OWN_TOKEN}})

    async def status(path, token):
        headers = {"Authorization": f"Bearer {token}".strip()}
        return (await hub.http.post(path, json={}, headers=headers)).status_code

    async with over_http(hub, OWN_TOKEN) as client:
        assert await names(client) == ["session_status"]
    assert [await status("/mcp", token) for token in ("", "wrong")] == [401, 401]
    assert await status("/tools/invoke", OWN_TOKEN) == 401
    assert await status("/v1/chat/completions", OWN_TOKEN) == 401
    assert (await hub.http.post("/mcp", content=b" " * 3_000_000)).status_code == 413


async def test_a_call_that_needs_approval_waits_for_the_owner(start_hub):
    hub = await start_hub(mcp={"serve": {"tools": ["exec"], "approvalWaitSeconds": 120}})

    async with over_http(hub) as client:
        waiting = asyncio.create_task(client.call_tool("exec", {"command": "touch a; echo made"}))
        (request,) = await eventually(hub.approvals)
        assert request["who"] == "mcp:client" and not (hub.workspace / "a").exists()
        await hub.approve(request["id"])
        assert "made" in (await waiting).content[0].text

        hub.configure(mcp={"serve": {"approvalWaitSeconds": 0}})
        late = await client.call_tool("exec", {"command": "touch b"})

    assert late.is_error and (await hub.approvals())[0]["id"] in late.content[0].text


async def test_the_command_lends_a_nodes_camera_and_outlives_a_restart(start_hub, pair_node):
    hub = await start_hub(mcp={"serve": {"tools": ["node_camera", "session_status"]}})
    await pair_node(hub, "hall")

    async with over_stdio(hub) as client:
        assert await names(client) == ["session_status", "node_camera"]
        photo = await client.call_tool("node_camera", {"node": "hall"})
        await hub.stop()
        with pytest.raises(MCPError, match="No hub is running"):
            await client.call_tool("session_status", {})
        await hub.start()
        assert not (await client.call_tool("session_status", {})).is_error

    assert base64.b64decode(photo.content[1].data).startswith(b"\xff\xd8")
