import pytest
from starlette.responses import HTMLResponse

from hub.features.nodes.service import Nodes
from tests.support.nodes import listed, until_state
from tests.support.phone import PLACE
from tests.support.programs import eventually
from tools.events import NodeEvent
from tools.nodes.link import NodeError

SYSTEM_NOTICES = """async () => {
  const shown = await (await navigator.serviceWorker.ready).getNotifications();
  return shown.map((notice) => [notice.title, notice.body]);
}"""
NOTE_WAKE_LOCKS = """
window.locks = [];
navigator.wakeLock.request = async () =>
  locks[locks.push({ released: false, release() { this.released = true; } }) - 1];
"""
PRYING_CANVAS = """<h1>Chart</h1><script>
try { parent.localStorage; document.write("reached") } catch { document.write("kept out") }
</script>"""


async def test_a_phone_tells_its_place_and_battery_and_speaks(hub, phone):
    events = []
    hub.core.events.subscribe(NodeEvent, events.append)

    place = (await hub.call("node_location")).details
    assert (await hub.call("node_notify", body="吃饭了", speak=True)).ok
    await phone.page.evaluate("battery.level = 0.15; battery.onlevelchange()")

    assert (place["lat"], place["lon"]) == (PLACE["latitude"], PLACE["longitude"])
    assert await phone.page.evaluate("spoken") == [["吃饭了", "zh-CN"]]
    [change] = await eventually(lambda: [event for event in events if event.kind == "battery"])
    assert change.data == {"percent": 15, "charging": True}
    assert (await hub.call("node_list", node="Kitchen")).details["status"]["battery"] == change.data


async def test_each_switch_withholds_its_commands(hub, phone):
    for label in ("Camera", "Location", "Notifications", "Voice", "Battery", "Display"):
        await phone.page.get_by_label(label, exact=True).uncheck()

    async def offers_nothing():
        return (await listed(hub))["Kitchen"]["commands"] == []

    await eventually(offers_nothing)
    refusal = await hub.call("node_location", node="Kitchen")
    assert refusal.error["code"] == "LOCATION_DISABLED"


async def test_a_notice_is_the_systems_where_allowed_and_else_text_in_the_page(hub, phone):
    markup = "<img src=x onerror=alert(1)>"

    in_page = await hub.call("node_notify", title="门铃", body=markup)
    await phone.context.grant_permissions(["notifications"])
    await phone.reload()
    in_system = await hub.call("node_notify", title="Door", body="Ring")

    assert (in_page.details["shown"], in_system.details["shown"]) == ("overlay", "system")
    assert await phone.page.inner_text("#notices p") == markup
    await eventually(lambda: phone.page.evaluate(SYSTEM_NOTICES))
    assert await phone.page.evaluate(SYSTEM_NOTICES) == [["Door", "Ring"]]
    await phone.page.get_by_text("Dismiss").click()
    assert await phone.page.locator("#notices article").count() == 0


async def test_a_sleeping_phone_gets_its_notice_once_and_never_the_stale_photo(hub, phone):
    address = phone.page.url
    await phone.page.close()
    await until_state(hub, "Kitchen", "offline")

    notice = await hub.call("node_notify", title="Parcel at the door")
    photo = await hub.call("node_camera", timeoutMs=1000)
    await phone.new_tab(address)

    assert notice.details["status"] == "queued"
    assert photo.error["code"] == "NODE_OFFLINE" and "page is closed" in photo.text
    await phone.shows("Parcel at the door")
    assert await phone.page.locator("#notices article").count() == 1
    assert await phone.page.locator("#camera-sign").is_hidden()


async def test_the_wake_lock_is_taken_again_after_a_lock_and_follows_its_switch(phone):
    await phone.context.add_init_script(NOTE_WAKE_LOCKS)
    await phone.reload()
    held = "locks.map((lock) => !lock.released)"
    assert await phone.page.evaluate(held) == [True]

    await phone.page.evaluate("locks[0].release(); setLocked(true); setLocked(false)")
    assert await phone.page.evaluate(held) == [False, True]
    await phone.page.get_by_label("Keep the screen on").uncheck()
    assert await phone.page.evaluate(held) == [False, False]


async def test_a_canvas_fills_the_screen_in_a_sandbox_until_hidden(hub, phone):
    async def canvas(request):
        return HTMLResponse(PRYING_CANVAS)

    hub.core.http.route("GET", "/prying", canvas, who="public")
    nodes = hub.core.need(Nodes)

    await nodes.invoke(phone.id, "canvas.present", {"url": "/prying"})
    await phone.reload()

    await phone.page.frame_locator("iframe").get_by_text("kept out").wait_for()
    box = await phone.page.locator("iframe").bounding_box()
    assert (box["width"], box["height"]) == (390, 844)
    for elsewhere in ("//localhost/", "/\\localhost/", "javascript:alert(1)"):
        with pytest.raises(NodeError, match="path on the hub"):
            await nodes.invoke(phone.id, "canvas.navigate", {"url": elsewhere})
    await nodes.invoke(phone.id, "canvas.hide")
    assert await phone.page.locator("iframe").count() == 0


async def test_a_page_that_is_hidden_and_then_closed_is_offline_and_not_locked(hub, phone):
    await phone.set_locked(True)
    await until_state(hub, "Kitchen", "background")

    await phone.page.close()

    async def is_offline():
        return (await hub.call("node_camera")).error["code"] == "NODE_OFFLINE"

    await eventually(is_offline)
