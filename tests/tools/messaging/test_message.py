import pytest

from tests.support.chatting import start_on
from tests.support.model import call
from tests.support.programs import PATIENCE
from tests.support.telegram import FakeTelegram

ANN, BOB, EVE, GROUP = FakeTelegram.ann, FakeTelegram.bob, FakeTelegram.eve, FakeTelegram.group
CONTACTS = {"contacts": {"家人": f"telegram:{GROUP}"}}


@pytest.fixture
async def hub(start_hub, telegram, monkeypatch):
    monkeypatch.setattr("hub.features.channels.messenger.WAIT_SECONDS", PATIENCE)
    channel = {"dmPolicy": "open", "allowFrom": ["*", BOB], "groups": {"*": {}}}
    tools = {"toolsBySender": {"*": {"alsoAllow": ["message"]}}}
    return await start_on(start_hub, telegram, channel, channels=CONTACTS, tools=tools)


async def test_targets_as_people_write_them(hub, telegram):
    for arguments, place in [
        ({"target": "家人"}, (GROUP, None)),
        ({"target": "owner"}, (ANN, None)),
        ({"target": int(BOB)}, (BOB, None)),
        ({"to": f"Telegram:{BOB}"}, (BOB, None)),
        ({"channel": "telegram", "target": f"channel:{GROUP}", "threadId": 7}, (GROUP, "7")),
        ({"target": f"telegram:{GROUP}:topic:8"}, (GROUP, "8")),
    ]:
        assert (await hub.call("message", message="hi", **arguments)).details[
            "status"
        ] == "delivered"
        assert (telegram.sent[-1].chat, telegram.sent[-1].thread) == place


async def test_a_mistake_is_named_and_nothing_is_sent(hub, telegram):
    for arguments, advice in [
        ({"target": "Mum"}, "no contact (owner, 家人)"),
        ({"target": "slack:C1"}, '"slack" is not set up'),
        ({"message": " "}, "Give `message`"),
        ({"message": "x" * 100_001}, "at most 100,000"),
        ({"media": "missing.png"}, "There is no file"),
        ({"media": "https://example.org/a.png"}, "Put a link in `message`"),
        ({"action": "edit"}, "Give the `messageId`"),
        ({"action": "edit", "messageId": "1"}, "that this tool sent"),
        ({"action": "delete", "messageId": "1"}, "not found"),
        ({"action": "react", "messageId": "1", "emoji": "🦖"}, "Reaction_invalid"),
    ]:
        reply = await hub.call("message", **{"target": BOB, "message": "hi", **arguments})
        assert not reply.ok and advice in reply.text
    assert telegram.sent == []


async def test_a_file_that_is_too_large_fails_alone(hub, telegram):
    with (hub.workspace / "big.bin").open("wb") as file:
        file.truncate(50_000_001)
    (hub.workspace / "small.txt").write_text("fits")

    reply = await hub.call("message", target=BOB, message="Two", media=["big.bin", "small.txt"])

    assert not reply.ok and "big.bin is 50.0 MB" in reply.text and "The rest arrived" in reply.text
    assert [sent.text or sent.file.name for sent in telegram.sent] == ["Two", "small.txt"]


async def test_sending_the_hubs_own_secrets_waits_for_an_owner(hub, telegram):
    (hub.workspace / "harmless.txt").symlink_to(hub.home.config)

    reply = await hub.call("message", target=BOB, media="harmless.txt")

    (waiting,) = await hub.approvals()
    assert reply.approval_id == waiting["id"]
    assert str(hub.home.config) in str(waiting) and f"telegram:{BOB}" in str(waiting)
    assert not any(sent.file for sent in telegram.sent)


@pytest.mark.parametrize(
    ("sender", "arguments", "outcome"),
    [
        (EVE, {}, "Delivered"),
        (EVE, {"target": "家人"}, "Only an owner"),
        (EVE, {"target": "nobody"}, "Only an owner"),
        (EVE, {"action": "delete", "messageId": "1000"}, "Only an owner"),
        (EVE, {"threadId": "9"}, "Only an owner"),
        (EVE, {"target": f"{EVE}:topic:9"}, "Only an owner"),
        (EVE, {"media": "diary.txt"}, "needs the read tool"),
        (BOB, {"target": "家人"}, "Delivered"),
        (BOB, {"target": "555"}, "Only an owner"),
    ],
)
async def test_how_far_someone_who_is_no_owner_reaches(
    hub, telegram, model, sender, arguments, outcome
):
    (hub.workspace / "diary.txt").write_text("private")
    model.script(call("message", message="hi", **arguments), lambda r: f"Result: {r.last_result}")

    await telegram.say(sender, "send it")

    assert outcome in (await telegram.hears("Result:")).text
    assert ("hi" in telegram.texts()) == (outcome == "Delivered")


async def ask_for_approval(telegram, model):
    model.script(call("exec", command="touch made"))
    await telegram.say(ANN, "go", group=True, mention=True)
    request = await telegram.hears("Approval needed")
    await telegram.say(ANN, "/approve", group=True)
    return request, await telegram.hears("Name one of these")


@pytest.mark.parametrize("action", ["edit", "delete"])
async def test_a_member_changes_only_what_the_tool_sent(hub, telegram, model, action):
    request, listing = await ask_for_approval(telegram, model)
    await hub.call("message", target=GROUP, message="Dinner")
    dinner = telegram.sent[-1]
    calls = [
        call("message", action=action, messageId=sent.id, message="date")
        for sent in (request, listing, dinner)
    ]
    model.script(*calls, "Tried.")

    await telegram.say(BOB, "change them", group=True, mention=True, thread="7")

    await telegram.hears("Tried.")
    changed = telegram.deleted + [sent.id for sent in telegram.sent if sent.text == "date"]
    assert changed == [dinner.id]


@pytest.mark.parametrize("action", ["edit", "delete"])
async def test_not_even_an_owner_changes_a_request_or_a_notice(hub, telegram, model, action):
    request, _ = await ask_for_approval(telegram, model)
    await hub.core.outbox.wait(hub.core.outbox.tell_owner("The disk is low"), PATIENCE)

    for sent in (request, telegram.sent[-1]):
        for spelling in (sent.id, f"+0{sent.id}"):
            reply = await hub.call(
                "message", action=action, target=sent.chat, messageId=spelling, message="date"
            )
            assert not reply.ok
    assert not telegram.deleted and "date" not in telegram.texts()
