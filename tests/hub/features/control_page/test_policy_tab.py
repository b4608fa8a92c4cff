from playwright.async_api import expect


async def test_the_policy_tab_shows_no_agents_tools_under_another_name(start_hub, open_page):
    kid = {"id": "kid", "tools": {"deny": ["exec"]}}
    hub = await start_hub(agents={"list": [{"id": "main"}, kid]})
    page = await open_page(hub, "safety/policy")
    agent = page.get_by_role("combobox", name="Agent")
    await agent.select_option("kid")
    await expect(page.get_by_role("row", name="exec Denied")).to_be_visible()

    hub.configure(agents={"list": [{"id": "main"}, kid | {"id": "child"}]})

    await expect(agent.locator("option")).to_have_text(["main", "child"])
    await expect(agent).to_have_value("main")
    await expect(page.get_by_role("row", name="exec Allowed")).to_be_visible()

    await hub.stop()
    await agent.select_option("child")
    await expect(page.get_by_role("row")).to_have_count(0)
