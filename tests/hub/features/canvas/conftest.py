import pytest

from tests.support.programs import PATIENCE
from tools.ui.browser.chromium import FLAGS


@pytest.fixture
async def viewer(chromium_program):
    """A person's own browser tab."""
    from playwright.async_api import async_playwright

    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium_program, args=[*FLAGS, offline]
        )
        page = await browser.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        yield page
        await browser.close()
