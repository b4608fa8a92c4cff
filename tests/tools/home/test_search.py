import pytest

from tools.contract import ToolError
from tools.home import search
from tools.home.house import Entity, Snapshot
from tools.home.layout import Grouping, Layout, Listing

NAMES = {
    "light.lamp": "Lamp",
    "light.desk": "Desk Lamp",
    "light.ke_ting": "客厅的灯",
    "light.kuche": "Küche Decke",
    "switch.kettle": "Kettle",
}
ENTITIES = [Entity(key, "on", {"friendly_name": name}) for key, name in NAMES.items()]
AREAS = {"light.desk": "Study", "switch.kettle": "Kitchen"}
HOUSE = Snapshot({}, Layout(listings={k: Listing(Grouping(a, a)) for k, a in AREAS.items()}), {})


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("the lamp", "light.lamp"),
        ("DESK LAMP", "light.desk"),
        ("study lights", "light.desk"),
        ("客厅灯", "light.ke_ting"),
        ("kuche", "light.kuche"),
        ("kitchen switches", "switch.kettle"),
        ("light.desk", "light.desk"),
    ],
)
def test_an_entity_is_found_by_what_people_call_it(said, meant):
    assert search.the_one(said, ENTITIES, HOUSE).id == meant


@pytest.mark.parametrize(
    ("said", "cause"), [("light", "fits several"), ("light.des", "Did you mean light.desk")]
)
def test_an_unclear_name_is_never_guessed(said, cause):
    with pytest.raises(ToolError, match=cause):
        search.the_one(said, ENTITIES, HOUSE)


def test_an_empty_room_does_not_make_part_of_a_name_unclear():
    main, spare = Grouping("main", "Main Bedroom"), Grouping("spare", "Spare Bedroom")
    house = Snapshot({}, Layout(areas=[main, spare], listings={"light.lamp": Listing(main)}), {})

    assert search.within(ENTITIES, house, ["bedroom"], "", "") == ENTITIES[:1]
    assert search.within(ENTITIES, house, ["spare"], "", "") == []
