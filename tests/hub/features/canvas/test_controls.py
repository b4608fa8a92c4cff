"""What a person chooses on a canvas reaches the agent, once."""

import json

from playwright.async_api import expect

from tests.support.programs import PATIENCE, eventually

CONTROLS = """
<form data-action="review" data-id="7"><input name="note"><input type="checkbox" name="urgent">
  <button data-level="full">Approve</button><button>Reject</button></form>
<select data-action="mode" data-room="hall"><option>eco<option data-watts="900">boost</select>
<label data-action="fan">Fan <input type="checkbox"></label>
<input type="range" data-action="dim" min="0" max="9" value="3">
"""
FORM = """<h1>{}</h1><form data-action="order"><textarea name="wish"></textarea>
<input type="checkbox" name="gift"><button>Order</button></form>"""


async def test_each_control_sends_what_was_chosen_and_a_double_click_sends_it_once(
    web, viewer, model
):
    await viewer.goto((await web.call("canvas", content=CONTROLS)).details["link"])
    content = viewer.frame_locator("iframe")

    async def heard(count):
        await eventually(lambda: len(model.requests) >= count)

    await content.locator("[name=note]").fill("ok")
    await content.get_by_text("Approve").dblclick()
    await heard(1)
    await content.get_by_text("Reject").click()
    await heard(2)
    await content.locator("select").press("ArrowDown")
    await heard(3)
    await content.locator("label").click(position={"x": 3, "y": 8})
    await heard(4)
    await content.locator("[type=range]").press("End")
    await heard(5)

    fields = {"id": "7", "note": "ok", "urgent": False}
    assert [json.loads(r.question.splitlines()[-1]) for r in model.requests] == [
        {"action": "review", "button": "Approve", "data": {**fields, "level": "full"}},
        {"action": "review", "button": "Reject", "data": fields},
        {"action": "mode", "data": {"room": "hall", "watts": "900", "value": "boost"}},
        {"action": "fan", "data": {"value": True, "checked": True}},
        {"action": "dim", "data": {"value": "9"}},
    ]


async def test_what_was_typed_outlasts_a_new_present_and_a_refusal_until_it_is_sent(web, viewer):
    await viewer.goto((await web.call("canvas", content=FORM.format("One"))).details["link"])
    content = viewer.frame_locator("iframe")
    wish = content.locator("textarea")

    async def present(heading):
        await web.call("canvas", content=FORM.format(heading))
        await content.get_by_text(heading).wait_for()

    await content.locator("input").check()
    await wish.fill("x" * 5000)
    await content.get_by_text("Order").click()
    await viewer.get_by_text("It is too long").wait_for()
    await present("Two")
    await expect(wish).to_have_value("x" * 5000, timeout=PATIENCE * 1000)
    assert await content.locator("input").is_checked()

    await wish.fill("tea")
    await content.get_by_text("Order").click()
    await viewer.get_by_text("Sent", exact=True).wait_for()
    await present("Three")
    script = "document.querySelector('textarea').value"
    assert (await web.call("canvas", action="eval", content=script)).details["result"] == '""'


async def test_a_link_opens_but_one_that_script_made_up_is_shown_first(web, viewer, site, model):
    url = site.url("/jobs")
    page = f"""<a href="{url}">Jobs</a> <a id="made">Other</a>
      <script>made.href = "{url}" + "?typed=1"</script>"""
    await viewer.goto((await web.call("canvas", content=page)).details["link"])

    await viewer.frame_locator("iframe").get_by_text("Other").click()
    await viewer.get_by_role("link", name=f"Open {url}?typed=1").wait_for()
    assert site.requests == []
    async with viewer.context.expect_page() as opened:
        await viewer.frame_locator("iframe").get_by_text("Jobs").click()

    await (await opened.value).get_by_text("Leeds").wait_for()
    assert model.requests == []


async def test_buttons_that_look_alike_are_told_apart_and_one_gesture_is_one_tap(
    web, viewer, model
):
    page = """
      <form><button data-action="review">Approve</button>
      <button data-action="review">Reject</button>
      </form><button id="own">Own</button>
      <script>own.addEventListener("click", () => nodehub.send("own", 1))</script>
      <p data-id="1"><button data-action="done" onclick="parentNode.hidden = true">Done</button>
      <p data-id="2"><button data-action="done" onclick="parentNode.hidden = true">Done</button>
      <p data-id="3"><button>Last</button>"""
    await viewer.goto((await web.call("canvas", content=page)).details["link"])
    content = viewer.frame_locator("iframe")

    for count, label in enumerate(["Reject", "Own", "Done", "Last"], 1):
        await content.get_by_role("button", name=label).first.dblclick()
        await eventually(lambda count=count: len(model.requests) >= count)

    assert [json.loads(r.question.splitlines()[-1]) for r in model.requests] == [
        {"action": "review", "button": "Reject", "data": {}},
        {"action": "own", "data": 1},
        {"action": "done", "data": {"id": "1"}},
        {"action": "Last", "data": {"id": "3"}},
    ]


async def test_a_tap_whose_answer_is_lost_is_not_called_unsent_and_counts_once(web, viewer, model):
    page = "<button>Open</button><button>Shut</button>"
    await viewer.goto((await web.call("canvas", content=page)).details["link"])
    content = viewer.frame_locator("iframe")

    async def lose_answer(route):
        await route.fetch()
        await expect(viewer.get_by_role("status")).to_have_text("Sending…")
        await route.abort()

    await viewer.route("**/tap", lose_answer, times=1)
    await content.get_by_text("Open").click()
    await viewer.get_by_text("may not have arrived").wait_for()
    await content.get_by_text("Open").click()
    await viewer.get_by_text("Sent", exact=True).wait_for()
    await content.get_by_text("Shut").click()

    await eventually(lambda: model.requests and "Shut" in model.requests[-1].question)
    assert len(model.requests) == 2
