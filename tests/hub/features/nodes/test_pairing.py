import logging
import re

import pytest

from node_client.pairing_http import PairingRefused, ask_to_pair
from node_client.protocol.codes import new_code
from node_client.protocol.handshake import NodeSide
from tests.support.nodes import invite, listed, until_state
from tests.support.programs import eventually


@pytest.fixture
async def hub(start_hub):
    return await start_hub()


async def refusal(address, side):
    with pytest.raises(PairingRefused) as refused:
        await ask_to_pair(address, side)
    return refused.value.kind


def side(code, name="desk", kind="computer"):
    return NodeSide(code, kind, name)


async def test_a_code_outlives_a_restart_works_once_and_a_retry_gets_the_same_answer(hub):
    code, address = await invite(hub)
    await hub.restart()
    first = side(code)

    assert await ask_to_pair(address, first) == await ask_to_pair(address, first)
    assert await refusal(address, side(code)) == "CODE_USED"
    assert (await hub.http.post("/api/nodes/pair", json={"code": code})).status_code == 409
    assert list(await listed(hub)) == ["desk"]
    await hub.http.delete("/api/nodes/desk")
    assert await refusal(address, first) == "CODE_USED"


async def test_an_expired_code_is_refused(hub, monkeypatch):
    monkeypatch.setattr("hub.features.nodes.pairing.LIFETIME_SECONDS", -1)
    code, address = await invite(hub)

    assert await refusal(address, side(code)) == "CODE_EXPIRED"


async def test_wrong_codes_are_rate_limited_but_a_waiting_node_is_not(hub):
    code, address = await invite(hub)
    own_code = new_code()
    waiting = side(own_code)

    assert {await refusal(address, waiting) for _ in range(12)} == {"CODE_UNKNOWN"}
    assert {await refusal(address, side(new_code())) for _ in range(9)} == {"CODE_UNKNOWN"}
    assert await refusal(address, side(code)) == "RATE_LIMITED"
    await hub.http.post("/api/nodes/pair", json={"code": own_code})
    assert (await ask_to_pair(address, waiting)).welcome.name == "desk"


async def test_a_node_shows_its_own_code_and_the_owner_types_it(hub, pair_node, caplog):
    caplog.set_level(logging.INFO, "node_client")
    node = await pair_node(hub)
    await hub.http.delete("/api/nodes/desk")
    [code] = await eventually(lambda: re.findall(r"nodehub pair ([\w-]{19})", caplog.text))

    typed = {"code": code.lower().replace("-", " ")}
    invitation = (await hub.http.post("/api/nodes/pair", json=typed)).json()

    assert (await until_state(hub, "desk", "online"))["id"] == node.id
    outcome = (await hub.http.get(f"/api/nodes/pair/{invitation['id']}")).json()
    assert (outcome["state"], outcome["node"]["id"]) == ("paired", node.id)


async def test_names_in_any_script_stay_distinct_and_can_be_used(hub):
    for name in ("客厅", "pc.local", "pc local", "a/b", "Café", "CAFE\u0301"):
        code, address = await invite(hub)
        await ask_to_pair(address, side(code, name))

    assert list(await listed(hub)) == ["客厅", "pc.local", "pc local", "a/b", "Café", "CAFÉ 2"]
    renamed = await hub.http.patch("/api/nodes/a%2Fb", json={"name": " 卧室 "})
    assert renamed.json()["name"] == "卧室"
    for bad, status in (("café", 409), ("", 400), ("x" * 65, 400), ("a\x1b[2J", 400)):
        assert (await hub.http.patch("/api/nodes/客厅", json={"name": bad})).status_code == status
    assert (await hub.http.delete("/api/nodes/nobody")).status_code == 404


async def test_nothing_invisible_makes_a_name_or_tells_two_apart(hub):
    persian = "خانه\u200cها"
    for name in ("desk", "desk\u200b", "de\u200dsk", "\u202eksed", persian):
        code, address = await invite(hub)
        await ask_to_pair(address, side(code, name))

    assert list(await listed(hub)) == ["desk", "desk 2", "de\u200dsk 3", "ksed", persian]
    for bad, status in (("\u200b", 400), ("\u200d", 400), ("\u3164", 400), ("desk\ufe0f", 409)):
        assert (await hub.http.patch("/api/nodes/ksed", json={"name": bad})).status_code == status


@pytest.mark.parametrize("name", ["..", "a/../b", "pair"])
async def test_a_name_that_looks_like_a_path_works_in_the_terminal(hub, name):
    code, address = await invite(hub)
    await ask_to_pair(address, side(code, name))

    assert (await hub.cli("nodes", "remove", name)).out == f"Removed {name}.\n"


async def test_the_first_start_says_that_its_code_works_once(hub_process):
    hub = await hub_process()

    await eventually(lambda: "nodehub-node join" in hub.output)

    assert "it works once" in hub.output and "`nodehub pair` makes another" in hub.output


@pytest.mark.parametrize("body", [b"", b"[]", b'{"v":2}', b"[" * 3000, b"x" * 100_000])
async def test_a_malformed_request_to_pair_is_refused(hub, body):
    assert (await hub.http.post("/node/pair", content=body)).status_code in (400, 413)


async def test_managing_nodes_needs_the_token(hub):
    for method, path in (("GET", ""), ("POST", "/pair"), ("PATCH", "/a"), ("DELETE", "/a")):
        wrong = {"Authorization": "Bearer wrong"}
        reply = await hub.http.request(method, f"/api/nodes{path}", headers=wrong)
        assert reply.status_code == 401


async def test_the_hub_never_gives_out_its_own_broker_login(start_hub, mosquitto):
    own = mosquitto.url.replace("//", "//hub:hub-password@")
    hub = await start_hub(mqtt={"url": own})
    code, address = await invite(hub)

    assert await refusal(address, side(code)) == "NO_NODE_LOGIN"
    welcome = (await ask_to_pair(address, side(code, kind="phone"))).welcome
    assert welcome.broker is None and "hub-password" not in welcome.model_dump_json()
