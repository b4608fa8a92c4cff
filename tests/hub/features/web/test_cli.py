"""`nodehub secret` and `nodehub browser`, and mistakes in the web settings."""

import asyncio
import os
import signal
import subprocess
import sys

import pytest

from hub.core.errors import ConfigError
from tests.support.programs import eventually, need_program
from tests.support.website import redirect
from tools.contract import ToolError
from tools.ui.browser.secrets import SecretStore

# A visible Chromium asks for its maker's hosts; with this resolver, no look-up leaves the machine.
OFFLINE_NODEHUB = """
import hub.cli, tools.web.addresses
async def unknown(host): raise OSError
tools.web.addresses.system_resolver = unknown
hub.cli.main()
"""


async def test_secrets_are_stored_listed_and_removed_but_never_shown(start_hub):
    hub = await start_hub(start=False)
    store = ("secret", "set", "shop", "--host", "https://Shop.example/login")

    stored = await hub.cli(*store, stdin="\ufeffhunter2马\r\n")
    listed = await hub.cli("secret", "list", "--json")

    assert stored.out == "Stored {{secret:shop}} for https://shop.example.\n"
    assert listed.json() == {
        "secrets": [{"name": "shop", "hosts": ["https://shop.example"], "anyField": False}]
    }
    assert [secret.value for secret in SecretStore(hub.home.root / "web").load()] == ["hunter2马"]
    assert (hub.home.root / "web/secrets.json").stat().st_mode & 0o077 == 0
    assert "one line" in (await hub.cli(*store, stdin="two\nlines")).err
    assert (await hub.cli("secret", "remove", "shop")).code == 0
    assert (await hub.cli("secret", "remove", "shop")).err.startswith("There is no secret")


@pytest.fixture
def screen():
    program = need_program("Xvfb", "apt install xvfb")
    with subprocess.Popen([program, "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as xvfb:
        yield f":{xvfb.stdout.readline().strip()}"
        xvfb.terminate()


@pytest.mark.usefixtures("chromium_program")
async def test_a_login_made_in_the_visible_window_is_there_for_the_agent(web, site, screen):
    login = site.add("/by-hand", redirect("/shop/basket", **{"Set-Cookie": "user=bo; Path=/"}))
    await web.browse("open", url=site.url("/jobs"), profile="second")

    window = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", OFFLINE_NODEHUB, "browser", "open", login, "--profile", "second"),
        env={**os.environ, **web.hub.env, "DISPLAY": screen},
        stdout=subprocess.PIPE,
    )
    try:
        assert b"is open" in await window.stdout.readline()
        await eventually(lambda: site.asked("/shop/basket"))
        with pytest.raises(ToolError, match="open in another window"):
            await web.browse("open", url=site.url("/shop/basket"), profile="second")
    finally:
        window.send_signal(signal.SIGINT)
        await window.wait()

    basket = await web.browse("open", url=site.url("/shop/basket"), profile="second")
    assert "Bicycle pump" in basket.text


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"tools": {"web": {"allowHosts": ["http://nas"]}}}, r"allowHosts.*without a scheme"),
        ({"braveSearch": {"baseUrl": "localhost:80"}}, r"braveSearch\.baseUrl.*whole address"),
        ({"browser": {"headles": True}}, 'Did you mean "headless"'),
    ],
)
async def test_a_mistake_in_the_settings_names_its_key(start_hub, config, said):
    with pytest.raises(ConfigError, match=said):
        await start_hub(**config)
