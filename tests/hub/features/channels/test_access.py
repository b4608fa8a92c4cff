"""Who may speak, with which tools, to which agent."""

import pytest

from hub.core.config.loading import load
from hub.core.errors import ConfigError
from tests.support.chatting import echo, report, settle, start_on
from tests.support.discord import SERVER, FakeDiscord
from tests.support.model import call
from tests.support.programs import eventually
from tests.support.telegram import FakeTelegram

ANN, BOB, EVE, GROUP = FakeTelegram.ann, FakeTelegram.bob, FakeTelegram.eve, FakeTelegram.group


@pytest.fixture
def start(start_hub, telegram, model):
    model.default = echo
    return lambda channel=None, **config: start_on(start_hub, telegram, channel, **config)


async def answered(chat, hub, **how):
    """Who of the three reaches the agent."""
    for person in (chat.ann, chat.bob, chat.eve):
        await chat.say(person, "hello", **how)
    await settle(chat)
    turns = hub.core.db.all("SELECT inbound ->> '$.caller.principal.name' FROM turns")
    return " ".join(sorted(row[0] for row in turns)[1:])


async def new_code(hub, **body):
    return (await hub.http.post("/channels/link", json=body)).json()["code"]


@pytest.mark.parametrize(
    ("settings", "heard"),
    [
        ({"allowFrom": []}, "Ann"),
        ({"allowFrom": [int(BOB)]}, "Ann Bob"),
        ({"allowFrom": [f" telegram:{BOB} "], "dmPolicy": "allowlist"}, "Ann Bob"),
        ({"allowFrom": ["Bob"]}, "Ann"),
        ({"allowFrom": ["*"], "dmPolicy": "open"}, "Ann Bob Eve"),
    ],
)
async def test_private_chats(start, telegram, settings, heard):
    assert await answered(telegram, await start(settings)) == heard


@pytest.mark.parametrize(
    ("settings", "mention", "heard"),
    [
        ({}, True, ""),
        ({"groups": {"-5": {}}}, True, ""),
        ({"groups": {"*": {}}}, True, "Ann Bob"),
        ({"groups": {"*": {}}}, False, ""),
        ({"groups": {"*": {}, GROUP: {"requireMention": False}}}, False, "Ann Bob"),
        ({"groups": {"*": {}, GROUP: {"enabled": False}}}, True, ""),
        ({"groups": {GROUP: {"allowFrom": [EVE]}}}, True, "Ann Eve"),
        ({"groupAllowFrom": [EVE]}, True, "Ann Eve"),
        ({"groupPolicy": "open"}, True, "Ann Bob Eve"),
        ({"groupPolicy": "open", "groups": {"-5": {}}}, True, ""),
        ({"groupPolicy": "disabled", "groups": {"*": {}}}, True, ""),
    ],
)
async def test_groups(start, telegram, settings, mention, heard):
    assert await answered(telegram, await start(settings), group=True, mention=mention) == heard


@pytest.mark.parametrize(
    ("server", "heard"),
    [
        ({}, "Ann Bob"),
        ({"users": [EVE]}, "Ann Eve"),
        ({"channels": {"1": {"allow": True}}}, ""),
        ({"channels": {FakeDiscord.group: {"allow": True}}}, "Ann Bob"),
    ],
)
async def test_a_discord_server_and_its_channels(start_hub, server, heard):
    async with FakeDiscord() as discord:
        hub = await start_on(start_hub, discord, {"guilds": {SERVER: server}})
        assert await answered(discord, hub, group=True, mention=True) == heard


async def test_a_username_is_accepted_and_a_refusal_shows_in_the_report(start, telegram):
    hub = await start({"allowFrom": ["@Bob_B"]})

    await telegram.say(EVE, "hi")
    await telegram.say(BOB, "hi", user={"username": "bob_b"})

    assert (await telegram.hears("You said")).chat == BOB
    (refusal,) = (await report(hub))["refused"]
    assert (refusal["sender"], refusal["why"]) == (EVE, "not in channels.telegram.allowFrom")


async def test_someone_let_in_by_username_is_a_member_and_a_target(start, telegram, model):
    tools = {"toolsBySender": {"*": {"alsoAllow": ["message"]}}}
    hub = await start({"allowFrom": ["@bob"]}, tools=tools)
    model.script(call("message", target="owner", message="from Bob"), "Sent.")

    await telegram.say(BOB, "tell Ann", user={"username": "Bob"})
    await telegram.hears("Sent.")
    await hub.call("message", target="@bob", message="for Bob")

    assert telegram.texts(ANN) == ["from Bob"] and telegram.texts(BOB)[-1] == "for Bob"


async def test_ids_are_accepted_in_every_rule_about_a_person(start_hub):
    senders = ["telegram:1", "slack:U0AB", "matrix:@a:b.c", "matrix:@*:b.c", "id:@a:b.c", "mcp:x"]
    hub = await start_hub(
        start=False,
        tools={"toolsBySender": {key: {} for key in (*senders, "discord:*", "whatsapp:+15550100")}},
        commands={"ownerAllowFrom": ["whatsapp:1 555 0100", "discord:<@12>", "mqtt:door"]},
        channels={"telegram": {"botToken": "t", "dms": {"*": {}, "tg:5": {}}}},
    )

    load(hub.home.config, hub.home.env)


async def test_a_config_edit_applies_to_the_next_message(start, telegram, model):
    hub = await start()
    hub.configure(channels={"telegram": {"allowFrom": [EVE]}})

    assert await answered(telegram, hub) == "Ann Eve"


async def test_a_member_links_once_is_told_why_a_tool_is_missing_and_is_unlinked(
    start, telegram, model
):
    hub = await start({"allowFrom": []})
    await telegram.say(ANN, "/invite Grandad")
    code = (await telegram.hears("Have them send")).text.split()[4]

    await telegram.say(BOB, f"/start {code}")
    await telegram.hears("You can chat with me")
    assert (await telegram.hears("used a link code")).chat == ANN
    await telegram.say(EVE, code)
    assert (await telegram.hears("no longer valid")).chat == EVE

    model.script(call("exec", command="ls"), "I cannot.")
    await telegram.say(BOB, "list the files")
    await telegram.hears("I cannot.")
    assert "exec" not in model.requests[0].tools and "exec ls" not in telegram.texts()
    assert (await telegram.hears("not an owner, and exec is not among")).chat == BOB

    assert (await hub.cli("unlink", "grandad")).out == f"Unlinked Grandad (telegram:{BOB}).\n"
    await telegram.say(BOB, "still there?")
    await telegram.say(EVE, "and me?")
    await settle(telegram)
    assert len(model.requests) == 2


@pytest.mark.parametrize("spell", [str.lower, lambda c: c.replace("-", " "), "/link {}。".format])
async def test_a_code_works_however_it_is_typed(start, telegram, spell):
    await telegram.say(EVE, spell(await new_code(await start())))

    await telegram.hears("Linked.")


async def test_wrong_guesses_get_no_answer_and_run_out(start, telegram):
    hub = await start()
    code = await new_code(hub, owner=True)

    for guess in [*(f"AAAA-BB{a}{b}" for a in "2345" for b in "23456"), code]:
        await telegram.say(EVE, guess)
    await settle(telegram)

    assert telegram.texts(EVE) == [] and (await report(hub))["people"] == []


@pytest.mark.parametrize("fate", ["expired", "displaced", "posted in a group"])
async def test_a_spoiled_code_links_nobody(start, telegram, fate):
    hub = await start()
    code = await new_code(hub, owner=True)
    if fate == "expired":
        hub.core.db.execute("UPDATE link_codes SET expires = expires - 3601")
    elif fate == "displaced":
        for _ in range(3):
            await new_code(hub)
    else:
        await telegram.say(BOB, code, group=True)

    await telegram.say(EVE, code)

    await telegram.hears("no longer valid")
    assert (await report(hub))["people"] == []


async def test_an_unlinked_owner_gets_no_more_notices(start, telegram):
    hub = await start(commands={"ownerAllowFrom": []})
    await telegram.say(EVE, await new_code(hub, owner=True))
    await telegram.hears("Linked.")
    assert (await hub.call("message", target="owner", message="one")).details["target"] == EVE

    await hub.http.post("/channels/unlink", json={"who": f"telegram:{EVE}"})

    assert (await hub.call("message", target="owner", message="two")).details["channel"] == "local"


async def test_a_members_request_is_put_to_the_owner(start, telegram, model):
    hub = await start(tools={"profile": "coding"})
    model.script(call("exec", command="touch made"), "Made it.")

    await telegram.say(BOB, "make a file")
    request = await telegram.hears("Approval needed")
    await telegram.press(ANN, request, "Allow once")

    assert (request.chat, (await telegram.hears("Made it.")).chat) == (ANN, BOB)
    assert (hub.workspace / "made").exists()


async def test_a_button_that_approves_every_run_does_not_say_once(start, telegram, model):
    await start()
    steps = [{"tool": "exec", "args": {"command": "touch fed"}}]
    model.script(call("cron", action="add", name="Feed", every="1d", steps=steps), "It is set.")

    await telegram.say(ANN, "Feed the cat daily")
    await telegram.press(ANN, await telegram.hears("Approval needed"), "Allow for every run")

    await telegram.hears("It is set.")


async def test_an_owner_turns_a_group_on_and_names_it(start, telegram):
    hub = await start()

    await telegram.say(BOB, "/activation always", group=True)
    await telegram.say(ANN, "/activation@hub_bot always family", group=True)
    await telegram.hears("every message")
    await telegram.say(BOB, "/new@other_bot", group=True)
    await telegram.say(BOB, "no mention", group=True)
    await telegram.hears("no mention")
    await hub.call("message", target="Family", message="Dinner")

    assert telegram.texts(GROUP)[1:] == ["You said: [Bob] no mention", "Dinner"]


async def test_a_group_narrows_tools_even_for_an_owner(start, telegram, model):
    await start({"groups": {GROUP: {"tools": {"deny": ["group:runtime"]}}}})

    await telegram.say(ANN, "here", group=True, mention=True)
    await telegram.hears("here")
    await telegram.say(ANN, "alone")
    await telegram.hears("alone")

    assert ["exec" in request.tools for request in model.requests] == [False, True]


async def test_bindings_choose_the_agent_and_each_account_is_a_channel(start, telegram):
    async with FakeTelegram() as work:
        work.token = "4300:other-secret"
        hub = await start(
            {"groups": {"*": {}}, "accounts": {"work": work.config()}},
            agents={"entries": {"main": {}, "home": {}, "family": {}, "office": {}}},
            bindings=[
                {"agentId": "home", "match": {"channel": "telegram"}},
                {"agentId": "office", "match": {"channel": "telegram", "accountId": "work"}},
                {
                    "agentId": "family",
                    "match": {"channel": "telegram", "peer": {"kind": "group", "id": GROUP}},
                },
            ],
        )
        await telegram.say(ANN, "/status")
        await telegram.say(ANN, "/status", group=True)
        await work.say(BOB, "/status")

        await telegram.hears(f"agent:home:telegram:direct:{ANN}")
        await telegram.hears(f"agent:family:telegram:group:{GROUP}")
        await work.hears(f"agent:office:telegram:work:direct:{BOB}")
        await hub.stop()


async def test_a_flood_is_limited_for_its_sender_alone(start, telegram, model):
    await start({"dmPolicy": "open", "allowFrom": ["*"], "rateLimit": {"guest": 1}})

    for number in range(30):
        await telegram.say(EVE, f"spam {number}")
    await telegram.say(BOB, "mine")
    await telegram.hears("mine")
    await telegram.hears("spam 0")
    await settle(telegram)

    assert len(model.requests) <= 3
    assert 1 <= sum("rateLimit" in text for text in telegram.texts(EVE)) <= 2


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ({"channels": {"telegram": {}}}, "botToken is missing"),
        ({"channels": {"telegran": {}}}, 'Did you mean "telegram"'),
        ({"channels": {"whatsapp": {"dmPolicy": "open"}}}, 'add allowFrom: ["*"]'),
        ({"channels": {"discord": {"token": "t", "proxy": "socks5://h"}}}, "start with http://"),
        ({"channels": {"whatsapp": {"groups": {"Family": {}}}}}, "not by its name"),
        ({"channels": {"discord": {"token": "t", "guilds": {"home": {}}}}}, "not by its name"),
        ({"channels": {"contacts": {"mum": "12345"}}}, '"telegram:12345"'),
        (
            {"channels": {"telegram": {"botToken": "t", "dms": {"@bob": {}}}}},
            'channels.telegram.dms.@bob: "@bob" is no telegram id',
        ),
        ({"commands": {"ownerAllowFrom": ["discord:bob"]}}, "ownerAllowFrom[0]: "),
        ({"tools": {"toolsBySender": {"telegram:@bob": {"deny": ["exec"]}}}}, "such as 12345"),
        ({"tools": {"toolsBySender": {"id:@bob": {"deny": ["exec"]}}}}, "sending /whoami"),
        (
            {"agents": {"list": [{"id": "a", "tools": {"toolsBySender": {"whatsapp:1555": {}}}}]}},
            "such as +15550100",
        ),
        (
            {"channels": {"whatsapp": {"groups": {"*": {"toolsBySender": {"slack:@bob": {}}}}}}},
            "such as U0123",
        ),
        (
            {
                "bindings": [
                    {
                        "agentId": "main",
                        "match": {"channel": "telegram", "peer": {"kind": "dm", "id": "@bob"}},
                    }
                ]
            },
            "bindings[0].match.peer.id: ",
        ),
        ({"bindings": [{"agentId": "mian", "match": {"channel": "slack"}}]}, 'mean "main"'),
    ],
)
async def test_a_mistake_in_config_names_its_fix(start_hub, config, advice):
    home = (await start_hub(start=False, **config)).home

    with pytest.raises(ConfigError) as error:
        load(home.config, home.env)

    assert advice in str(error.value)


async def test_unlinking_an_owner_ends_their_invitations_and_requests(start, telegram):
    hub = await start(commands={"ownerAllowFrom": []})
    await telegram.say(EVE, await new_code(hub, owner=True))
    await telegram.hears("Linked.")
    await telegram.say(EVE, "/invite Bob")
    code = (await telegram.hears("Have them send")).text.split()[4]
    await telegram.say(EVE, "/run touch made")
    await telegram.hears("Approval needed")

    await hub.http.post("/channels/unlink", json={"who": f"telegram:{EVE}"})
    await telegram.say(BOB, code)

    await telegram.hears("no longer valid")
    assert (await report(hub))["people"] == [] and await hub.approvals() == []


async def test_stop_says_that_it_dropped_a_waiting_message(start, telegram, model):
    hub = await start(tools={"exec": {"mode": "full"}})
    model.script(call("exec", command="sleep 600", yieldMs=120_000))
    await telegram.say(ANN, "work")
    await telegram.hears("sleep 600")
    await telegram.say(ANN, "and then this")
    await eventually(lambda: len(hub.core.agent.turns.open()) == 2)

    await telegram.say(ANN, "/stop")

    await telegram.hears("dropped without an answer: 1")
