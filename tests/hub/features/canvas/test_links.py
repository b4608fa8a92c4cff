"""Where a tap goes, and when a link ends."""

import re
import secrets

from node_client.capabilities.contract import Reply
from tests.support.chatting import start_on
from tests.support.model import call
from tests.support.pages import sign_in_link

BUTTON = "<button>Go</button>"


async def tap(hub, url):
    body = {"id": secrets.token_hex(4), "action": "go"}
    return (await hub.http.post(f"{url}/tap", json=body)).status_code


async def sign_in(hub):
    code = (await sign_in_link(hub)).partition("=")[2]
    token = (await hub.http.post("/api/page/sign-in", json={"code": code})).json()["token"]
    return {"Authorization": f"Bearer {token}"}


async def listed_url(hub, browser):
    return (await hub.http.get("/api/canvases", headers=browser)).json()["canvases"][0]["url"]


async def display(hub, pair_node, name="wall"):
    async def done(_):
        return Reply({})

    return await pair_node(hub, name, fakes={"canvas.present": done, "canvas.hide": done})


async def test_a_tap_goes_to_the_chat_that_its_canvas_came_from(web, model, pair_node):
    wall = await display(web.hub, pair_node)
    kitchen, study = web.conversation("kitchen"), web.conversation("study")
    unnamed = await kitchen.call("canvas", content=BUTTON, node="wall")
    named = await kitchen.call("canvas", name="poll", content=BUTTON)
    await study.call("canvas", content="Something else")
    await study.call("canvas", name="poll", content=BUTTON)

    urls = [unnamed.details["url"], wall.ran[-1][1]["url"], named.details["url"]]
    for number, url in enumerate(urls):
        model.script(f"Heard {number}.")
        assert await tap(web.hub, url) == 200
        await web.hub.hears(f"Heard {number}.", session="kitchen")


async def test_hiding_one_canvas_on_a_node_leaves_another_there(web, pair_node):
    wall = await display(web.hub, pair_node)
    for name in ("a", "b"):
        await web.call("canvas", name=name, content=name, node="wall")

    answer = await web.call("canvas", action="hide", name="a", node="wall")
    await web.call("canvas", action="hide", name="a")

    assert "nothing was hidden" in answer.text
    assert [command for command, _ in wall.ran] == ["canvas.present"] * 2
    await web.call("canvas", action="hide", node="wall")
    assert wall.ran[-1][0] == "canvas.hide"


async def test_unpairing_ends_the_nodes_link_and_its_stream_and_no_other(web, pair_node):
    wall = await display(web.hub, pair_node)
    shown = await web.call("canvas", content=BUTTON, node="wall")
    url = wall.ran[-1][1]["url"]

    async with web.hub.http.stream("GET", f"{url}/events") as stream:
        lines = stream.aiter_lines()
        content = (await anext(lines)).partition('"content": "')[2].partition('"')[0]
        assert (await web.hub.http.get(content)).is_success
        await web.hub.http.delete("/api/nodes/wall")
        assert [line async for line in lines if line] == ['data: {"ended": true}']

    assert await tap(web.hub, url) == 404
    assert (await web.hub.http.get(content)).status_code == 404
    assert await tap(web.hub, shown.details["url"]) == 200


async def test_signing_out_ends_the_links_that_a_browser_knew_and_taps_in_its_name(web, pair_node):
    hub, wall = web.hub, await display(web.hub, pair_node)
    lost, kept = await sign_in(hub), await sign_in(hub)
    body = {"tool": "canvas", "args": {"name": "own", "content": BUTTON, "node": "wall"}}
    answer = (await hub.http.post("/tools/invoke", json=body, headers=lost)).json()
    in_a_chat = (await web.call("canvas", content=BUTTON)).details["url"]
    known = [answer["result"]["details"]["url"], in_a_chat, await listed_url(hub, lost)]
    others, on_wall = await listed_url(hub, kept), wall.ran[-1][1]["url"]

    first = (await hub.http.get("/api/page/browsers")).json()["browsers"][0]
    await hub.http.delete(f"/api/page/browsers/{first['id']}")
    await hub.restart()

    assert [await tap(hub, url) for url in known] == [404] * 3
    assert (await tap(hub, others), await tap(hub, on_wall)) == (200, 403)
    await web.call("canvas", name="own")
    assert await tap(hub, on_wall) == 200


async def test_unlinking_a_person_ends_their_links(start_hub, telegram, model):
    hub = await start_on(start_hub, telegram, {"allowFrom": []})
    code = (await hub.http.post("/channels/link", json={"name": "Bob", "owner": True})).json()
    await telegram.say(telegram.bob, f"/start {code['code']}")
    await telegram.hears("/help")
    model.script(call("canvas", content=BUTTON), lambda request: request.last_result)
    await telegram.say(telegram.bob, "Draw a button")
    url = re.search(r"/canvas/[\w-]+", (await telegram.hears("/canvas/")).text)[0]
    assert await tap(hub, url) == 200

    await hub.cli("unlink", "Bob")

    assert await tap(hub, url) == 404
