from playwright.async_api import expect

from tests.support.nodes import listed
from tests.support.pages import PHONE
from tests.support.phone import pairing_link


async def test_reasons_and_advice_about_devices_are_in_the_pages_language(
    start_hub, pair_node, open_page
):
    hub = await start_hub(gateway={"nodes": {"commands": {"deny": ["camera.*"]}}})
    await pair_node(hub, "desk", cameras=[])
    await pair_node(hub, "nas", deny=["camera"])
    await pair_node(hub, "hall")
    page = await open_page(hub, "devices", **PHONE, locale="zh-CN")

    for name, reason in (("nas", "用 --deny 关闭"), ("hall", "中枢的配置项")):
        await expect(page.get_by_role("region", name=name)).to_contain_text(reason)
    desk = page.get_by_role("region", name="desk")
    if "camera.snap" in (await listed(hub))["desk"]["withheldCodes"]:  # A laptop has a webcam.
        await expect(desk).to_contain_text("摄像头不可用：没有找到摄像头")

    await desk.get_by_role("button", name="重命名").click()
    box = page.get_by_role("dialog")
    for name, advice in (("NAS", "请换一个"), (" ", "1 到 64 个可见字符")):
        await box.get_by_role("textbox").fill(name)
        await box.get_by_role("textbox").press("Enter")
        await expect(box.get_by_role("alert")).to_contain_text(advice)
    await page.keyboard.press("Escape")
    await page.get_by_role("button", name="输入配对码").click()
    await box.get_by_role("textbox").fill("abc")
    await box.get_by_role("textbox").press("Enter")
    await expect(box.get_by_role("alert")).to_contain_text("16 位字母和数字")


async def test_a_phone_paired_under_a_known_name_can_replace_the_earlier_device(
    start_hub, pair_phone, open_phone, open_page
):
    hub = await start_hub()
    earlier = await pair_phone(hub, "desk")
    phone = await open_phone(await pairing_link(hub))
    await phone.pair("desk")
    await phone.shows("desk 2")
    await phone.page.get_by_role("switch").first.uncheck()
    page = await open_page(hub, "devices")
    await expect(page.get_by_role("region", name="desk 2")).to_contain_text("Its switch is off")

    await page.get_by_role("button", name="Replace").click()
    await page.get_by_role("dialog").get_by_role("button", name="Replace").dblclick()

    await expect(phone.page.locator("#node-name")).to_have_text("desk")
    await expect(page.locator("main h3")).to_have_text(["desk"])
    await earlier.shows("The hub has removed this phone")


async def test_saving_a_devices_alert_keeps_a_name_given_elsewhere(start_hub, pair_node, open_page):
    hub = await start_hub()
    await pair_node(hub, "desk")
    before = (await listed(hub))["desk"]
    page = await open_page(hub, "devices")
    await page.get_by_role("button", name="Rename").click()
    await hub.http.patch(f"/api/nodes/{before['id']}", json={"name": "hall"})

    await page.get_by_role("checkbox").click()
    await page.get_by_role("button", name="Save").click()

    await expect(page.get_by_role("dialog")).to_be_hidden()
    assert (await listed(hub))["hall"]["alwaysOn"] != before["alwaysOn"]


async def enter_code(page, code):
    """Returns the path at which the page follows that code."""
    await page.get_by_label("The code that the device shows").fill(code)
    async with page.expect_response("**/api/nodes/pair") as answer:
        await page.get_by_role("button", name="Pair", exact=True).press("Enter")
    await expect(page.get_by_role("dialog").locator("[aria-busy=true]")).to_have_count(0)
    return f"/api/nodes/pair/{(await (await answer.value).json())['id']}"


async def test_a_code_is_called_wrong_only_when_the_latest_has_run_out(start_hub, open_page):
    hub = await start_hub()
    page = await open_page(hub, "devices")
    await page.get_by_role("button", name="Enter a code").click()
    mistyped, right = "6FY7-8MQ4-3X71-NHE3", "6FY7-8MQ4-3X71-NHE4"

    def run_out(code):
        hub.core.db.execute("UPDATE node_codes SET expires = 0 WHERE code = ?", code)

    await enter_code(page, mistyped)
    first = await enter_code(page, right)
    again = await enter_code(page, right)
    run_out(mistyped)
    for _ in range(3):
        await page.wait_for_event("response", lambda response: response.url.endswith(again))

    await expect(page.get_by_role("dialog")).to_contain_text("Waiting for the device")
    # Another tab, or `nodehub pair CODE`, may still be following the first entry.
    assert (await hub.http.get(first)).json()["state"] == "waiting"

    run_out(right)
    await expect(page.get_by_role("dialog")).to_contain_text("No device showed that code")
