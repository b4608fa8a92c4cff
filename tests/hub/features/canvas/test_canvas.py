import json
from dataclasses import replace

import pytest
from PIL import Image

from tests.support.programs import eventually
from tools.contract import ToolError

SVG = '<svg viewBox="0 0 10 10"><rect width="10" height="10" fill="red"/><text>Box</text></svg>'


async def shows(viewer, text):
    await viewer.frame_locator("iframe").get_by_text(text).first.wait_for(state="attached")


async def test_an_open_view_follows_each_change_and_outlives_a_restart(web, viewer):
    first = await web.call("canvas", name="hall", content="| 菜 | Day |\n|-|-|\n| 饺子 | Mon |")
    await viewer.goto(first.details["link"])
    await viewer.frame_locator("iframe").get_by_role("cell", name="饺子").wait_for()

    (web.workspace / "box.svg").write_bytes(b"\xef\xbb\xbf" + SVG.encode())
    await web.call("canvas", name="hall", path="box.svg")
    await shows(viewer, "Box")
    await web.call("canvas", name="hall", content='<input id="who"><p id="out">Empty')
    await viewer.frame_locator("iframe").locator("input").fill("Ann")
    script = "out.textContent = `Hello ${who.value || 'nobody'}`"
    answer = await web.call("canvas", action="eval", name="hall", javaScript=script)
    assert answer.details["result"] == '"Hello Ann"'
    with pytest.raises(ToolError, match="missing is not defined"):
        await web.call("canvas", action="eval", name="hall", content="missing()")
    await viewer.reload()
    await shows(viewer, "Hello nobody")

    await web.hub.restart()
    await web.call("canvas", action="hide", name="hall")
    await viewer.get_by_text("This canvas is hidden").wait_for()
    assert await viewer.locator("iframe").count() == 0
    again = await web.call("canvas", name="hall")
    await shows(viewer, "Hello nobody")
    [listed] = (await web.hub.http.get("/api/canvases")).json()["canvases"]
    assert listed["url"] == again.details["url"] == first.details["url"]


@pytest.mark.usefixtures("chromium_program")
async def test_a_view_speaks_the_browsers_language(web, viewer):
    page = await viewer.context.browser.new_page(locale="zh-CN")
    shown = await web.call("canvas", content="Hello")
    await page.goto(shown.details["link"])

    await web.call("canvas", action="hide")

    await page.get_by_text("画布已隐藏").wait_for()


async def test_with_no_view_open_script_runs_and_shows_in_the_snapshot(web, site):
    shown = await web.call("canvas", content=f'{SVG}<img src="{site.url("/jobs")}">')
    assert "will not load" in shown.text
    script = "document.querySelector('rect').setAttribute('fill', 'blue'); 6 * 7"

    assert (await web.call("canvas", action="eval", content=script)).details["result"] == "42"
    [picture] = (await web.call("canvas", action="snapshot")).files

    assert Image.open(picture.path).convert("RGB").getpixel((640, 600)) == (0, 0, 255)
    assert site.requests == []


async def test_taps_and_forms_come_back_but_script_alone_starts_no_turn(web, viewer, model):
    content = """<script>nodehub.send("by script")</script>
      <button data-action="lights" data-room="hall">Lights</button>
      <form data-action="order"><input name="item" value="/new 牛奶"><button>Add</button></form>
      <script>setTimeout(() => console.log("ready"), 300)</script>"""
    shown = await web.conversation("kitchen").call("canvas", content=content)
    # Playwright's own queries count as a touch, so the first wait is on the console.
    async with viewer.expect_console_message(lambda message: message.text == "ready"):
        await viewer.goto(shown.details["link"])
    model.script("The lights are on.", "Added.")

    await viewer.frame_locator("iframe").get_by_text("Lights").click()
    await web.hub.hears("The lights are on.", session="kitchen")
    await viewer.frame_locator("iframe").get_by_text("Add").click()
    await eventually(lambda: len(model.requests) == 2)

    assert "Untrusted" in model.requests[0].question
    assert [json.loads(r.question.splitlines()[-1]) for r in model.requests] == [
        {"action": "lights", "data": {"room": "hall"}},
        {"action": "order", "data": {"item": "/new 牛奶"}},
    ]


async def test_content_reaches_neither_the_hub_nor_the_viewers_keys_nor_the_network(
    web, viewer, site
):
    shown = await web.call("canvas", content=f'<p>Here<img src="{site.url("/jobs")}">')
    await viewer.goto(shown.details["link"])
    await shows(viewer, "Here")
    content = viewer.frames[1]

    for attempt in [
        "fetch('/healthz', {mode: 'no-cors'})",
        "localStorage.length",
        "document.cookie",
        "indexedDB.open('keys')",
        "parent.location.href",
    ]:
        with pytest.raises(ToolError, match=r"SecurityError|Failed to fetch"):
            await web.call("canvas", action="eval", content=attempt)

    token = shown.details["url"].rpartition("/")[2]
    assert token not in await content.evaluate("location.href + document.referrer")
    async with viewer.expect_console_message(lambda message: "frame-src" in message.text):
        await content.evaluate("url => { location = url }", site.url("/jobs"))
    assert site.requests == []
    for path in (shown.details["url"], (await content_path(web))):
        policy = (await web.hub.http.get(path)).headers["content-security-policy"]
        assert policy.startswith("sandbox") and "allow-same-origin" not in policy


async def content_path(web):
    return f"/canvas-content/{web.hub.core.db.one('SELECT content_token FROM canvas_links')[0]}"


async def test_the_control_page_shows_a_canvas_and_passes_its_taps_on(web, viewer, model):
    await web.call("canvas", content='<h1>Hall</h1><button data-action="lights">Lights</button>')
    await viewer.goto((await web.hub.http.post("/api/page/links", json={})).json()["localUrl"])
    await viewer.get_by_role("link", name="Chat").first.click()

    await viewer.get_by_role("button", name="Canvas").click()
    await viewer.frame_locator("iframe").frame_locator("iframe").get_by_text("Lights").click()

    await eventually(lambda: any('"lights"' in request.question for request in model.requests))


async def test_a_site_is_framed_only_under_the_private_address_rule(web, viewer, site):
    with pytest.raises(ToolError, match="allowHosts"):
        await web.call("canvas", action="navigate", url=site.url("/jobs", "127.0.0.1"))

    shown = await web.call("canvas", action="present", target=site.url("/jobs"))
    await viewer.goto(shown.details["link"])

    await viewer.frame_locator("iframe").frame_locator("iframe").get_by_text("Leeds").wait_for()


async def test_taps_are_limited_and_counted_once_and_need_the_link(web, model):
    url = (await web.call("canvas", content="<button>Go</button>")).details["url"]

    async def tap(path=url, **body):
        sent = await web.hub.http.post(f"{path}/tap", json={"id": "1", "action": "go", **body})
        return sent.status_code

    assert await tap("/canvas/guess") == 404
    assert await tap(data="x" * 5000) == 413
    statuses = [await tap() for _ in range(60)]
    assert statuses[0] == 200 and 429 in statuses
    await web.hub.chat("Anything else?")
    assert len(model.requests) == 2
    await web.call("canvas", action="hide")
    assert await tap() == 404
    assert (
        await web.hub.http.get("/api/canvases", headers={"Authorization": ""})
    ).status_code == 401


async def test_a_tap_in_a_group_does_not_have_the_owners_tools(web, model):
    shown = await replace(web, group=True).call("canvas", content="<button>Go</button>")

    await web.hub.http.post(f"{shown.details['url']}/tap", json={"id": "1", "action": "go"})

    [request] = await eventually(lambda: model.requests)
    assert set(request.tools) <= {"session_status"}


async def test_a_guest_cannot_touch_the_owners_canvas_or_nodes(start_web):
    web = await start_web(tools={"profile": "minimal", "alsoAllow": ["canvas"]})
    owners = await web.call("canvas", content="Mine")

    with pytest.raises(ToolError, match="no canvas"):
        await web.guest().call("canvas", action="hide")
    with pytest.raises(ToolError, match="node_notify"):
        await web.guest().call("canvas", content="Boo", node="wall")
    assert (await web.guest().call("canvas", content="Boo")).details["url"] != owners.details["url"]
    with pytest.raises(ToolError, match="at most 4,000,000 bytes"):
        await web.call("canvas", content="x" * 4_000_001)
