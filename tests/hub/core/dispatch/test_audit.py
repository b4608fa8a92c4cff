import pytest

from tests.support.callers import notices
from tests.support.programs import eventually
from tests.support.runtime import FULL, KEY, make_files

PEM = "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "hunter2\n" * 400


@pytest.fixture
async def hub(start_hub, user_home):
    return await start_hub(tools={"exec": {"env": {"DEPLOY_TOKEN": "short"}}})


def stored(hub):
    return str([tuple(row) for row in hub.core.db.all("SELECT * FROM calls")])


async def newest(hub):
    return (await hub.http.get("/api/audit")).json()["calls"][0]


async def test_credentials_reach_the_caller_but_not_the_audit(hub):
    calls = [
        ("read", {"path": "~/.ssh/config"}, KEY),
        ("edit", {"path": "~/.ssh/config", "oldText": "the-privy", "newText": "x"}, KEY),
        ("exec", {"command": "echo $DEPLOY_TOKEN"}, "short"),
        ("exec", {"command": "cat ~/.ssh/config; false"}, KEY),
    ]

    for tool, args, secret in calls:
        asked = await hub.call(tool, **args)
        assert secret in (await hub.approve(asked.approval_id)).text
        assert secret not in stored(hub)
    assert (await newest(hub))["summary"].endswith("credentials)\n[exit code 1]")
    await hub.restart()
    assert "not kept" in (await hub.http.get(f"/approvals/{asked.approval_id}")).text


async def test_credentials_that_are_read_unasked_stay_out_too(hub):
    hub.configure(tools=FULL)
    make_files(hub.workspace, {".env": KEY})
    job = (await hub.call("exec", command="cat ~/.ssh/config", background=True)).details

    replies = [
        await hub.call("read", path=".env"),
        await hub.call("exec", command="cat ~/.ssh/config"),
        await hub.call("process", action="poll", sessionId=job["sessionId"], timeout=30_000),
    ]

    assert all(KEY in reply.text for reply in replies)
    assert KEY not in stored(hub)


async def test_what_is_written_to_a_credential_file_stays_out(hub, user_home):
    asked = await hub.call("write", path="~/.pgpass", content="db:5432:x:ann:hunter2")
    await hub.approve(asked.approval_id)

    assert "hunter2" in (user_home / ".pgpass").read_text()
    assert (await newest(hub))["args"] == {"path": "~/.pgpass", "content": "***"}


async def test_passwords_are_masked_by_their_place(hub):
    hidden = {
        "sshpass -p hunter2 ssh -p 22 nas": "sshpass -p *** ssh -p 22 nas",
        "sshpass -v -p'hunter 2' ssh nas": "sshpass -v -p*** ssh nas",
        "curl -s -u ann:hunter2 localhost": "curl -s -u ann:*** localhost",
        "curl --user 'ann:hunter 2' localhost": "curl --user *** localhost",
        "mysqldump -u root -phunter2 shop": "mysqldump -u root -p*** shop",
        "machine nas login ann password hunter2": "machine nas login ann password ***",
        "machine nas\n  password hunter2\n": "machine nas\n  password ***\n",
        f"{PEM}-----END OPENSSH": "-----BEGIN OPENSSH PRIVATE KEY-----***",
    }
    plain = ["mysql -p shop", "mkdir -p a", "docker run -u 1:1 a", "the password is wrong"]

    for text, shown in (hidden | {text: text for text in plain}).items():
        await hub.call("write", path="notes", content=text)
        assert (await newest(hub))["args"]["content"] == shown
        await hub.call("read", path="notes")
        assert (await newest(hub))["summary"] == shown


async def test_the_exit_code_is_shown_however_long_the_output(hub):
    await hub.call("exec", command="seq 5000; exit 7")

    assert "[exit code 7]" in (await hub.cli("audit")).out


async def test_the_end_of_a_background_command_is_added_to_its_call(hub):
    await hub.call("exec", command="sleep 0.1; exit 5", background=True)
    await eventually(lambda: notices(hub))
    assert (await newest(hub))["summary"].endswith("[Ended: exit code 5]")

    await hub.call("exec", command="sleep 300", background=True)
    await hub.restart()
    await eventually(lambda: "Cut off when the hub stopped" in stored(hub))


async def test_always_is_recorded_only_where_something_was_remembered(hub):
    for tool, args, recorded in [
        ("read", {"path": "~/.ssh/config"}, "answered once"),
        ("exec", {"command": "touch a"}, "answered always"),
    ]:
        await hub.approve((await hub.call(tool, **args)).approval_id, "always")
        assert recorded in (await newest(hub))["rule"]


async def test_each_reason_is_printed_once(hub):
    hub.configure(tools={"deny": ["read"], "exec": {"denylist": ["rm"]}})
    await hub.call("exec", command="touch a")
    await hub.call("exec", command="rm a")
    await hub.call("read", path="a")

    trail = (await hub.cli("audit")).out

    for reason in ("not known to be read-only", "denylist forbids", "is not allowed here"):
        assert trail.count(reason) == 1
