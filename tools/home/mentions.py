"""Which things in the house a message is about, and what it may want of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tools.home.house import Entity, Snapshot
from tools.home.values import takes_a_number
from tools.phrases import has, is_named, keywords, most_specific, words
from tools.utterance import Clause, Utterance

MOST_SHOWN = 8
# What people call each domain or device class.
_KINDS = {
    "light": "light|lamp|lighting|dark|bright|灯|太暗|太亮|太黑",
    "switch": "plug|socket|插座",
    "fan": "fan|风扇|电扇",
    "climate": "thermostat|heating|heat|heater|air con|air conditioning|ac|空调|暖气|温控|地暖",
    "cover": "blind|curtain|shade|shutter|窗帘|百叶",
    "lock": "lock|locked|unlock|unlocked|锁",
    "media_player": "music|speaker|volume|song|playing|radio|音乐|音箱|音量|歌",
    "vacuum": "vacuum|hoover|扫地",
    "todo": "shopping list|to do list|购物清单|待办",
    "temperature": "temperature|warm|cold|hot|degrees|chilly|温度|几度|多少度|冷|热",
    "humidity": "humidity|humid|damp|湿度|潮",
    "power": "power|electricity|watts|功率|用电",
    "door": "door|门",
    "garage": "garage door|车库门",
    "window": "window|窗户",
    "motion": "motion|movement|有人",
}
_SEVERAL = re.compile(r"\b(all|every|both|lights|lamps|blinds|curtains|fans)\b|所有|全部|都", re.I)
_ON = "on|start|dark|打开|开|太暗|太黑|启动"
_OFF = "off|out|kill|stop|关|熄|停"
_SWITCHING = {"turn_on": _ON, "turn_off": _OFF}
_SET = "set|to|at|dim|brighten|make|调|设"
# For each domain, the wordings that ask for each of its everyday services.
_SERVICES = {
    **dict.fromkeys(("light", "switch", "input_boolean", "humidifier"), _SWITCHING),
    "fan": _SWITCHING | {"set_percentage": _SET},
    "climate": _SWITCHING | {"set_temperature": _SET},
    "cover": {
        "open_cover": "open|raise|up|打开|拉开|开",
        "close_cover": "close|shut|lower|down|draw|关|拉上|合上",
        "set_cover_position": f"{_SET}|open|close|lower|raise|开",
    },
    "lock": {
        "lock": "^lock|^locking|锁上|锁好|上锁|锁一下|锁了",
        "unlock": "unlock|解锁|开锁|打开",
    },
    "media_player": _SWITCHING
    | {
        "media_pause": "pause|暂停",
        "media_play": "play|resume|unpause|播放|继续",
        "media_next_track": "skip|next|下一首",
        "volume_up": "louder|up|大声|大一点|调大",
        "volume_down": "quieter|down|小声|小一点|调小",
        "volume_set": f"{_SET}|volume|音量",
    },
    "vacuum": {"start": "start|clean|^vacuum|开始|打扫", "return_to_base": "dock|home|stop|回|停"},
    "scene": {"turn_on": f"{_ON}|activate|set|scene|场景"},
    "button": {"press": "press|push|按"},
}
_ON_THE_WAY = re.compile(
    r" on (?=the |my |our )(?=.* (?:off|out) )|(?<= off)( .*)? on (?=the |my )"
)
_NUMBER = re.compile(r"(?<![\d.:])\d{1,3}(?:\.\d)?(?![\d:])(?: ?%)?")
_BY_SO_MUCH = re.compile(r"\bby\b|\b(?:up|down) \d|warmer|cooler|[高低升降] ?\d")
_COLOURS = dict(
    zip(
        "red|红 orange|橙 yellow|黄 green|绿 blue|蓝 purple|紫 pink|粉 white|白色".split(),
        "red orange yellow green blue purple pink white".split(),
        strict=True,
    )
)
_STATES = {
    "open": "opens|opened|开",
    "closed": "closes|closed|shuts|关",
    "unlocked": "unlocked|unlocks|解锁",
    "locked": "locked|锁上",
    "on": "turns on|comes on|goes on|turned on|switched on|motion|movement|detected|有人|开",
    "off": "turns off|goes off|turned off|switched off|关",
    "above": "above|over|more than|exceeds|超过|高于",
    "below": "below|under|less than|低于",
}
_STATES_OF = {
    "binary_sensor": ("open", "closed", "on", "off"),
    "cover": ("open", "closed"),
    "lock": ("unlocked", "locked"),
    "sensor": ("above", "below"),
}
_CONDITION = "when|whenever|if|every time|each time|any time|as soon as|once|一旦|每当|如果|时|就"


@dataclass
class Mentioned:
    entities: list[Entity] = field(default_factory=list)
    """All that bear on the message."""
    names: dict[str, list[str]] = field(default_factory=dict)
    """The mentions that the short forms of the home tools and `rule` use."""
    is_unclear: bool = False
    """It asks for one thing, and several fit."""

    def note(self, kind: str, *names: str) -> None:
        self.names.setdefault(kind, []).extend(names)


def mentioned(message: Utterance, entities: Sequence[Entity], house: Snapshot) -> Mentioned:
    found = Mentioned()
    areas = [name for name in set(house.areas.values()) if is_named(name, message.words)]
    for clause in _parts(message):
        meant, is_sure = _meant(clause.said, areas, entities, house)
        if message.earlier and not is_sure:
            meant, is_sure = _meant(message.earlier.said, (), entities, house)
        found.entities += [entity for entity in meant if entity not in found.entities]
        if not meant or clause.mood in ("remark", "refusal"):
            continue
        if is_sure:
            found.note("entity", *(entity.id for entity in meant))
            found.note("subject", *_subjects(meant))
        if clause.mood == "request" and not _note_event(clause, meant, found):
            _note_command(clause, meant, found, house, is_sure=is_sure)
    if not found.entities:
        found.entities = [entity for entity in entities if house.areas.get(entity.id) in areas]
    return found


def _parts(message: Utterance) -> Iterator[Clause]:
    """In "kitchen light off and fan on", each half is a request of its own."""
    for clause in message.clauses:
        halves = [f" ^{half}" for half in clause.said.split(" ^")[1:]]
        verbs = f"{_ON}|{_OFF}|{_SET}|open|close|lock|pause"
        if all(has(verbs, f"{half} ") for half in halves):
            yield from (Clause(clause.text, f"{half} ", clause.mood) for half in halves)
        else:
            yield clause


def _meant(
    said: str, areas_nearby: Sequence[str], entities: Sequence[Entity], house: Snapshot
) -> tuple[list[Entity], bool]:
    """The entities that a clause may mean, and whether it says enough to tell."""
    spoken = said.split()
    kinds = {kind for kind, phrases in _KINDS.items() if has(phrases, said)}
    named = [entity for entity in entities if is_named(entity.name, spoken)]
    specific = most_specific([entity.name for entity in named])
    named = [entity for entity in named if entity.name in specific]
    areas = {name for name in set(house.areas.values()) if is_named(name, spoken)}
    areas = set(most_specific(list(areas))) or set(areas_nearby if kinds and not named else ())
    of_kind = [entity for entity in entities if {entity.kind, entity.device_class} & kinds]
    here = [entity for entity in of_kind if house.areas.get(entity.id) in areas]
    if named:
        in_area = [entity for entity in named if house.areas.get(entity.id) in areas]
        # "The kitchen and hall lights" names one light and points to others.
        placed = {house.areas.get(entity.id) for entity in named}
        others = [entity for entity in here if house.areas.get(entity.id) not in placed]
        # "Is the front door locked?" names the door, and means its lock.
        namesakes = [
            entity
            for entity in of_kind
            if entity not in named
            and not any(one.kind == entity.kind for one in named)
            and any(set(words(one.name)) < set(words(entity.name)) for one in named)
        ]
        return [
            *namesakes,
            *(in_area if len(specific) > len(set(specific)) else named),
            *others,
        ] or named, True
    candidates = here if areas else of_kind
    own = keywords(said) - {word for area in areas for word in keywords(area)}
    own = {word for word in own if not any(has(p, f" {word} ") for p in _KINDS.values())}
    if partly := [entity for entity in candidates if own & keywords(entity.name)]:
        return partly, True
    return candidates, bool(areas) or len(candidates) == 1 or has(
        "all|every|any|which|所有|哪", said
    )


def _subjects(meant: Sequence[Entity]) -> list[str]:
    """What to ask home_states for."""
    if len(meant) <= 2 and meant[0].kind != "light":
        return [entity.id for entity in meant[:1]] if len(meant) == 1 else [e.id for e in meant]
    return [meant[0].id] if len(meant) == 1 else [meant[0].device_class or meant[0].kind]


def _note_event(clause: Clause, meant: Sequence[Entity], found: Mentioned) -> bool:
    """Whether the clause is a condition, such as "when the door opens"."""
    if not has(_CONDITION, clause.said):
        return False
    for entity in meant[:MOST_SHOWN]:
        possible = _STATES_OF.get(entity.kind, ("on", "off"))
        if state := next((each for each in possible if has(_STATES[each], clause.said)), None):
            limit = _NUMBER.search(clause.text) if entity.kind == "sensor" else None
            found.note("watched", entity.id)
            found.note("state", f"{state} {limit[0]}" if limit else state)
    return "state" in found.names


def _note_command(
    clause: Clause, meant: Sequence[Entity], found: Mentioned, house: Snapshot, *, is_sure: bool
) -> None:
    said = _ON_THE_WAY.sub(r"\1 ", clause.said.replace(" 开 关 ", " "))
    for entity in meant[:MOST_SHOWN]:
        said = said.replace(" ".join(words(entity.name)), " ") if entity.kind != "lock" else said
    in_names = {word for entity in meant[:MOST_SHOWN] for word in words(entity.name)}
    numbers = [
        n
        for n in _NUMBER.findall(clause.text)
        if n.rstrip(" %") in set(said.split()) - in_names or "." in n
    ]
    is_relative = bool(_BY_SO_MUCH.search(clause.text))
    colours = [name for phrases, name in _COLOURS.items() if has(phrases, said)]
    workable = [entity for entity in meant if entity.kind in _SERVICES]
    asked = {
        kind: _services(kind, said, house, has_number=bool(numbers), has_colour=bool(colours))
        for kind in dict.fromkeys(entity.kind for entity in workable)
    }
    targets = [entity for entity in workable if asked[entity.kind]] or workable
    is_several = bool(_SEVERAL.search(clause.text)) or (
        is_sure and has("^|灯", said) and " 灯 " in said
    )
    if len(targets) > 1 and not is_several and not is_sure:
        found.is_unclear = any(asked.values())
        return
    if not targets:
        return
    if is_several and len({entity.kind for entity in targets}) == 1:
        everywhere = len(targets) == sum(e.kind == targets[0].kind for e in house.entities.values())
        ids = ", ".join(entity.id for entity in targets[: 2 * MOST_SHOWN])
        if len(targets) > 2 * MOST_SHOWN and not everywhere:
            return
        found.note("target", "all" if everywhere and len(targets) > 2 else ids)
    else:
        found.note("target", *(entity.id for entity in targets[:MOST_SHOWN]))
    services = [service for entity in targets for service in asked[entity.kind]]
    if services and not is_relative and (is_sure or has("all|every|所有|全部", said)):
        found.note("command", "")
        found.note("service", *services)
        found.note("value", *(numbers[-1:] if any(map(takes_a_number, services)) else ()))
        found.note("value", *(colours[:1] if "light.turn_on" in services and not numbers else ()))
    else:
        usual = (f"{entity.kind}.{name}" for entity in targets for name in _SERVICES[entity.kind])
        found.note("service", *(service for service in usual if service in house.services))


def _services(
    kind: str, said: str, house: Snapshot, *, has_number: bool, has_colour: bool
) -> list[str]:
    if kind == "light" and (has_number or has_colour) and not has(_OFF, said):
        return ["light.turn_on"]
    asked = [f"{kind}.{name}" for name, cue in _SERVICES[kind].items() if has(cue, said)]
    asked = [service for service in asked if service in house.services]
    setting = [service for service in asked if "set" in service.partition(".")[2].split("_")]
    if has_number and setting:
        return setting
    asked = [service for service in asked if service not in setting]
    # "Pause the music on the speaker" does not ask to turn it on.
    return [service for service in asked if ".turn_" not in service] or asked
