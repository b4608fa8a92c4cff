"""An approved call goes to the node that it was asked for."""

import pytest


@pytest.fixture
async def hub(start_hub):
    return await start_hub()


async def swap_names(hub, desk, nas):
    await hub.http.patch(f"/api/nodes/{desk.id}", json={"name": "old"})
    await hub.http.patch(f"/api/nodes/{nas.id}", json={"name": "desk"})


@pytest.mark.parametrize("tool", ["node_run", "exec"])
async def test_a_command_runs_where_it_was_shown_after_a_swap_and_a_restart(
    hub, pair_node, tmp_path, tool
):
    desk, nas = [await pair_node(hub, name, allow=["run"]) for name in ("desk", "nas")]
    asked = await hub.call(tool, node="desk", command=f"touch {tmp_path}/made")

    await swap_names(hub, desk, nas)
    await hub.restart()

    assert "on old]" in (await hub.approve(asked.approval_id)).text
    assert len(desk.ran) == 1 and nas.ran == []


async def test_a_command_for_a_removed_node_does_not_pass_to_the_heir_of_its_name(hub, pair_node):
    await pair_node(hub, allow=["run"])
    asked = await hub.call("node_run", node="desk", command="touch /no/such/file")

    await hub.http.delete("/api/nodes/desk")
    heir = await pair_node(hub, allow=["run"])

    assert "has been removed" in (await hub.approve(asked.approval_id)).text and heir.ran == []


async def test_an_approved_file_goes_to_the_node_that_was_named(hub, pair_node, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    desk, nas = [await pair_node(hub, name, share=[shared]) for name in ("desk", "nas")]
    secret = str(hub.core.home.keys / "ca.pem")
    asked = await hub.call("node_file", node="desk", action="put", hubPath=secret)

    await swap_names(hub, desk, nas)
    await hub.approve(asked.approval_id)

    assert len(desk.ran) == 1 and nas.ran == []
