from playwright.async_api import expect

from tests.support.automation import add, history, step
from tests.support.house import connect, house  # noqa: F401
from tests.support.pages import PHONE


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def labelled(scope, name):
    return scope.get_by_role("textbox", name=name, exact=True).or_(
        scope.get_by_role("combobox", name=name, exact=True)
    )


async def stored(hub):
    items = (await hub.http.get("/api/automations")).json()["items"]
    return [item | (await hub.http.get(f"/api/automations/{item['id']}")).json() for item in items]


async def test_a_job_is_made_and_changed_on_the_page(start_hub, open_page):
    hub = await start_hub(agents={"defaults": {"userTimezone": "Asia/Tokyo"}})
    page = await open_page(hub, "automations")
    form = page.get_by_role("dialog")

    await button(page, "New job").dblclick()
    await labelled(form, "When").fill("soonish")
    await expect(form.get_by_role("status")).to_contain_text("is not one clear time")
    await labelled(form, "Message").fill("<b>Bins</b>")
    await button(form, "Save").click()
    await expect(form.get_by_role("alert")).to_contain_text("is not one clear time")
    await labelled(form, "When").fill("Sat-Sun 7:30pm")
    await expect(form.get_by_role("status")).to_contain_text("At 19:30 on Saturday and Sunday")
    await button(form, "Save").dblclick()
    row = page.get_by_role("group", name="<b>Bins</b>")
    await expect(row).to_contain_text("(Asia/Tokyo) → send “<b>Bins</b>”")
    [job] = await stored(hub)

    second = await open_page(hub, "automations")
    for tab in (page, second):
        await button(tab, "Edit").click()
        await expect(labelled(tab, "Message")).to_have_value("<b>Bins</b>")
    await labelled(form, "Message").fill("Glass")
    await button(form, "Add a step").click()
    await labelled(form, "How long").fill("5")
    await button(form, "Save").click()
    await expect(form.get_by_role("alert")).to_contain_text("Give 5 a unit")
    await labelled(form, "How long").fill("half an hour")
    await button(form, "Save").click()
    await expect(row).to_contain_text("wait 30 minutes, then send “Glass”")
    assert (await stored(hub))[0]["nextRun"] == job["nextRun"]
    await labelled(second, "Message").fill("Paper")
    await button(second, "Save").click()
    await expect(second.get_by_role("alert")).to_contain_text("changed elsewhere")

    await button(row, "Run now").dblclick(delay=60)
    await expect(row).to_contain_text("Waiting, goes on in 30 minutes")
    await button(row, "Stop").click()
    await expect(row).to_contain_text("Stopped")
    assert len(await history(hub, "cron", job["id"])) == 1

    await hub.call("cron", action="remove", id=job["id"])
    await button(second, "Save").click()
    await expect(second.get_by_role("alert")).to_contain_text("It was removed")
    assert await stored(hub) == []


async def test_a_rule_is_made_on_a_phone_in_chinese_and_approved_there(start_hub, open_page):
    hub = await start_hub()
    page = await open_page(hub, "automations", locale="zh-CN", **PHONE)
    form = page.get_by_role("dialog")

    await button(page, "新建规则").click()
    await labelled(form, "主题").fill("door/*")
    await labelled(form, "须发生变化的字段").fill("contact")
    await labelled(form, "变为").fill("false")
    await button(form, "添加步骤").click()
    await labelled(form, "步骤类型").select_option("exec")
    await labelled(form, "命令").fill("touch opened")
    await labelled(form, "消息").fill("门开了")
    await form.get_by_text("更多选项").click()
    await form.get_by_label("只运行一次").check()
    await labelled(form, "结束时间").fill("2090年3月1日")
    await expect(form.get_by_role("status")).to_contain_text("2090年3月1日（周三）23:59")
    await button(form, "保存").click()
    await expect(form.get_by_role("alert")).to_contain_text("请用 + 表示任意一级")
    await labelled(form, "主题").fill("door/+")
    await button(form, "保存").click()
    await button(form, "拒绝").click()
    await expect(form.get_by_role("alert")).to_contain_text("未获批准")
    assert await form.evaluate("box => box.scrollWidth <= box.clientWidth")
    await button(form, "保存").click()
    await form.locator(".approval button.primary").click()

    await expect(page.get_by_role("group", name="门开了")).to_contain_text("仅一次，直到 2090年")
    [rule] = await stored(hub)
    assert rule["definition"]["when"] == {"mqtt": "door/+", "changed": "contact", "to": "false"}


async def test_an_edit_keeps_all_that_it_does_not_touch(start_hub, open_page, house):  # noqa: F811
    hub = await start_hub()
    await connect(hub, house)
    steps = [
        step("home_call", service="light.turn_on", entity="light.kitchen", data={"transition": 2}),
        {"wait": "90s", "restart": True, "if": "now.hour > 6"},
        step("home_call", service="light.turn_off", entity="light.kitchen") | {"mayFail": True},
    ]
    when = {"entity": "binary_sensor.front_door", "from": "off", "to": "on"}
    await add(hub, "rule", name="Hall", when=when, steps=steps, until="2090-01-01", maxPerHour=5)
    [before] = await stored(hub)
    page = await open_page(hub, "automations")

    await button(page, "Edit").click()
    await button(page.get_by_role("group", name="Step 3"), "Move up").click()
    await labelled(page, "Changes from").fill("")
    await labelled(page, "Until").fill("")
    await button(page, "Save").click()

    await expect(page.get_by_role("dialog")).to_have_count(0)
    expected = before["definition"]
    del expected["until"], expected["when"]["from"]
    expected["steps"][1:] = expected["steps"][:0:-1]
    assert (await stored(hub))[0]["definition"] == expected


async def save_a_job_that_needs_approval(page):
    form = page.get_by_role("dialog")
    await button(page, "New job").click()
    await labelled(form, "When").fill("daily at 8am")
    await button(form, "Add a step").click()
    await labelled(form, "Kind of step").select_option("exec")
    await labelled(form, "Command").fill("touch fed")
    await labelled(form, "Message").fill("Fed")
    await button(form, "Save").click()
    await button(form, "Allow for every run").wait_for()
    return form


async def test_a_form_takes_no_changes_while_its_approval_waits(start_hub, open_page):
    form = await save_a_job_that_needs_approval(await open_page(await start_hub(), "automations"))

    await expect(labelled(form, "Message")).to_be_disabled()
    await button(form, "Deny").click()
    await expect(labelled(form, "Message")).to_be_editable()


async def test_a_form_keeps_its_request_for_approval_through_a_restart(start_hub, open_page):
    hub = await start_hub()
    page = await open_page(hub, "automations")
    form = await save_a_job_that_needs_approval(page)

    await hub.restart()
    await button(form, "Allow for every run").click()

    await expect(form).to_have_count(0)
    assert [job["name"] for job in await stored(hub)] == ["Fed"]
    assert await hub.approvals() == []


async def test_the_form_of_a_paused_job_promises_no_runs(start_hub, open_page):
    hub = await start_hub()
    await add(hub, "cron", name="Bins", every="1d", text="Bins")
    await hub.call("cron", action="pause", name="Bins")
    page = await open_page(hub, "automations")

    await button(page, "Edit").click()

    said = page.get_by_role("dialog").get_by_role("status")
    await expect(said).to_contain_text("It is paused")
    await expect(said).not_to_contain_text("Next runs")
