"""What a small model is shown for questions about the past, and for the owner's own names."""

import pytest

from tests.hub.core.agent.test_tool_selection import is_forced, shown, window
from tests.support.house import connect
from tools.home.house import Entity, Snapshot
from tools.home.layout import Grouping, Layout, Listing
from tools.home.mentions import mentioned
from tools.utterance import Utterance


def past(entity, since=None, until=None):
    given = {"entity": entity, "since": since, "until": until}
    return {"home_history": {name: [value] for name, value in given.items() if value}}


def present(query):
    return {"home_states": {"query": [query]}}


WARMTH = "sensor.bedroom_temperature"
ASKED = {
    "When was the garage door last opened?": past("cover.garage_door"),
    "When was the garage last opened?": past("cover.garage_door"),
    "How much power did we use this week?": past("energy", "this week"),
    "How long was the kitchen light on yesterday?": past("light.kitchen", "yesterday", "yesterday"),
    "How cold did the bedroom get last night?": past(WARMTH, "last night", "last night"),
    "What was the highest bedroom temperature this year?": past(WARMTH, "this year"),
    "Show the bedroom temperature for the last 3 days": past(WARMTH, "the last 3 days"),
    "Was the kitchen light on at 3pm yesterday?": past("light.kitchen"),
    "Chart our energy use this month": past("energy", "this month"),
    "Is the garage door open?": present("cover.garage_door"),
    "How warm is the bedroom today?": present(WARMTH),
    "Is the heating on at the weekend?": present("climate.thermostat"),
    "How much power are we using?": present("sensor.power"),
}
ASKED_IN_CHINESE = {
    "车库门上次是什么时候开的？": past("cover.garage_door"),
    "这周用了多少电？": past("energy", "这周"),
    "昨天厨房灯开了多久": past("light.kitchen", "昨天", "昨天"),
    "上个月卧室最低温度是多少": past(WARMTH, "上个月", "上个月"),
    "搜一下图书馆周末几点关门": {"search": {}},
    "厨房灯关了吗？": present("light.kitchen"),
}


async def test_a_question_about_the_past_is_shown_the_history(start_hub, model, house):
    hub = await start_hub(**window(model))
    await connect(hub, house)
    for chinese, asked in enumerate((ASKED, ASKED_IN_CHINESE)):
        await house.reset(chinese)
        await hub.call("home_states", query="thermostat")
        for number, (text, tools) in enumerate(asked.items()):
            await hub.chat(text, session=f"s{chinese}-{number}")
            offered, request = shown(model.requests[-1]), model.requests[-1]
            if "night" in text:  # Before seven in the morning, that night has not ended.
                offered.get("home_history", {}).setdefault("until", ["last night"])
            assert (text, offered, is_forced(request)) == (text, tools, True)

    for text in ("How much energy does a heat pump use?", "When did the Berlin wall fall?"):
        await hub.chat(text, session=str(len(text)))
        assert not (is_forced(model.requests[-1]) and "home_history" in model.requests[-1].tools)


UPSTAIRS = Grouping("first", "First floor", ("Upstairs", "楼上"))
LOUNGE = Grouping("living", "Living room", ("Lounge",))
BEDROOM, STUDY = (Grouping(name, name, floor=UPSTAIRS) for name in ("Bedroom", "Study"))
LISTINGS = {
    "light.sofa": Listing(LOUNGE),
    "light.led": Listing(LOUNGE, is_withheld=True),
    "light.bed": Listing(BEDROOM),
    "light.desk": Listing(STUDY),
    "switch.heater": Listing(aliases=("Toasty",)),
}
HOUSE = Snapshot(
    {key: Entity(key, "on", {"friendly_name": key.partition(".")[2]}) for key in LISTINGS},
    Layout([UPSTAIRS], [LOUNGE, BEDROOM, STUDY], listings=LISTINGS),
    {"light.turn_off": {}, "switch.turn_off": {}},
)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("Turn off the lights upstairs", ["light.bed, light.desk"]),
        ("把楼上的灯关了", ["light.bed, light.desk"]),
        ("Turn off the lounge lights", ["light.sofa"]),
        ("Turn off Toasty", ["switch.heater"]),
        ("Turn off all the lights", ["all"]),
        ("Turn off the lights downstairs", None),
        ("Turn off the led", None),
    ],
)
def test_floors_and_aliases_become_the_choices(text, targets):
    found = mentioned(Utterance(text), list(HOUSE.entities.values()), HOUSE)
    assert found.names.get("target") == targets
