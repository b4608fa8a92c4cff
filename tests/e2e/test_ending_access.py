"""What was begun on the strength of a sign-in or a link ends with it."""

import psutil

from tests.support.chatting import start_on
from tests.support.model import call
from tests.support.pages import sign_in_link
from tests.support.programs import eventually

NO_TOKEN = {"Authorization": ""}


async def signed_in(hub):
    body = {"code": (await sign_in_link(hub)).rpartition("=")[2]}
    token = (await hub.http.post("/api/page/sign-in", json=body)).json()["token"]
    return {"Authorization": f"Bearer {token}"}


async def test_signing_out_ends_a_browsers_file_links_and_background_commands(start_hub):
    hub = await start_hub(tools={"exec": {"mode": "full"}})

    async def begin(browser):
        upload = await hub.http.post("/api/uploads?name=a.txt", content=b"a", headers=browser)
        body = {"tool": "exec", "args": {"command": "sleep 61", "background": True}}
        started = await hub.http.post("/tools/invoke", json=body, headers=browser)
        return upload.json()["url"], started.json()["result"]["details"]["pid"]

    async def status(link):
        return (await hub.http.get(link, headers=NO_TOKEN)).status_code

    (link, pid), (kept_link, kept_pid) = [await begin(await signed_in(hub)) for _ in range(2)]
    assert await status(link) == 200

    await hub.http.delete("/api/page/browsers/1")

    await eventually(lambda: not psutil.pid_exists(pid))
    assert psutil.pid_exists(kept_pid)
    await hub.restart()
    assert await status(kept_link) == 200
    for altered in (link, link.partition("&by=")[0], link.replace("browser:1", "browser:2")):
        assert await status(altered) == 401


async def test_unlinking_a_member_pauses_what_they_automated(start_hub, telegram, model):
    tools = {"toolsBySender": {"*": {"alsoAllow": ["cron"]}}}
    hub = await start_on(start_hub, telegram, tools=tools)
    code = (await hub.http.post("/channels/link", json={"name": "Eve"})).json()["code"]
    await telegram.say(telegram.eve, code)
    model.script(call("cron", action="add", name="Hers", every="1h", text="Hi"), "Saved")
    await telegram.say(telegram.eve, "Greet me hourly")
    await telegram.hears("Saved")
    await hub.call("cron", action="add", name="Mine", every="1h", text="Hi")

    assert (await hub.http.post("/channels/unlink", json={"who": "Eve"})).is_success

    items = (await hub.http.get("/api/automations")).json()["items"]
    assert {each["name"]: each["enabled"] for each in items} == {"Hers": False, "Mine": True}
