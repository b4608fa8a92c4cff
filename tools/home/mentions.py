"""Which things in the house a message is about, and what it may want of them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from tools.home import vocabulary
from tools.home.house import Entity, Snapshot
from tools.home.layout import Grouping
from tools.home.values import takes_a_number
from tools.home.vocabulary import EVERYTHING, KINDS, SERVICES, STATES, STATES_OF, VERBS
from tools.phrases import content_words, has, is_named, keywords, most_specific, spaced, words
from tools.utterance import Clause, Utterance

MOST_SHOWN = 8
_KNOWN_WORDS = frozenset(
    words("|".join([*KINDS.values(), *vocabulary.COLOURS.values(), VERBS, vocabulary.FILLER]))
)
_PLURAL = re.compile(r"\b(lights|lamps|blinds|curtains|shades|fans)\b|灯", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\d.:])\d{1,3}(?:\.\d)?(?![\d:])(?: ?%)?")
_BY_SO_MUCH = re.compile(r"\bby\b|\b(?:up|down) \d|warmer|cooler|[高低升降] ?\d")
# Every message is compared with every name and alias, so there is room for those of a large house.
_words_of = lru_cache(maxsize=32768)(words)


@dataclass
class Mentioned:
    entities: list[Entity] = field(default_factory=list)
    """All that bear on the message."""
    sure: list[Entity] = field(default_factory=list)
    """Those that it singles out."""
    names: dict[str, list[str]] = field(default_factory=dict)
    """The mentions that the short forms of the home tools and `rule` use."""
    is_unclear: bool = False
    """It asks to work something, and does not say which of several."""

    def note(self, kind: str, *names: str) -> None:
        self.names.setdefault(kind, []).extend(names)


@dataclass(frozen=True)
class _Meant:
    entities: Sequence[Entity]
    is_sure: bool
    """The words single them out, and are not only a kind such as "the light"."""


def mentioned(message: Utterance, entities: Sequence[Entity], house: Snapshot) -> Mentioned:
    entities = [entity for entity in entities if not house.layout.of(entity.id).is_withheld]
    found, areas = Mentioned(), _areas(message.words, house)
    asked = message.in_mood("request", "question", "refusal").replace(" if you ", " ")
    is_simple = not (has(vocabulary.PROVISOS, asked) or has("but|except", message.said))
    is_simple &= not (has(vocabulary.PASSING_ON, asked) or message.in_mood("refusal").strip())
    for clause in _parts(message, entities, house):
        meant = _meant(clause.said, areas, entities, house)
        if message.earlier and not meant.is_sure:
            meant = _meant(message.earlier.said, (), entities, house)
        found.entities += [e for e in meant.entities[: 4 * MOST_SHOWN] if e not in found.entities]
        if not meant.entities or clause.mood in ("remark", "refusal"):
            continue
        found.sure += meant.entities[:MOST_SHOWN] if meant.is_sure else ()
        if meant.is_sure or (clause.mood == "question" and has("any|which|哪", clause.said)):
            found.note("entity", *(entity.id for entity in meant.entities[:MOST_SHOWN]))
            found.note("subject", _subject(meant.entities, house))
        if has(vocabulary.CONDITION, clause.said):
            _note_event(clause, meant, found)
        elif clause.mood == "request" and is_simple:
            _note_command(clause, meant, found, house)
    if not found.entities:
        found.entities = [entity for entity in entities if house.areas.get(entity.id) in areas]
    return found


def _parts(message: Utterance, entities: Sequence[Entity], house: Snapshot) -> Iterator[Clause]:
    """ "Hall light off and fan on" is two requests. "Hall light and fan off" is one."""

    def stands_alone(half: str) -> bool:
        is_of_the_house = _areas(half.split(), house) or _meant(half, (), entities, house).entities
        return has(VERBS, half) or not is_of_the_house

    for clause in message.clauses:
        halves = [f" ^{half} " for half in clause.said.rstrip().split(" ^")[1:]]
        is_split = len(halves) > 1 and all(map(stands_alone, halves))
        yield from (replace(clause, said=half) for half in halves) if is_split else [clause]


def _areas(spoken: Sequence[str], house: Snapshot) -> list[str]:
    """Those that are named, or else those of a floor that is."""
    layout = house.layout
    floors = _named(layout.floors, spoken)
    areas = _named(layout.areas, spoken) or [area for area in layout.areas if area.floor in floors]
    return [area.name for area in areas]


def _named(places: Sequence[Grouping], spoken: Sequence[str]) -> list[Grouping]:
    said = most_specific([name for each in places for name in each.names if is_named(name, spoken)])
    return [each for each in places if any(name in said for name in each.names)]


def _every_name(entity: Entity, house: Snapshot) -> list[str]:
    listing = house.layout.of(entity.id)
    places = filter(None, (listing.area, listing.floor))
    return [*house.names(entity), *(name for place in places for name in place.names)]


def _meant(
    said: str, areas_nearby: Collection[str], entities: Sequence[Entity], house: Snapshot
) -> _Meant:
    spoken = said.split()
    kinds = {kind for kind, phrases in KINDS.items() if has(phrases, said)}
    of_kind = _of_kinds(kinds, said, entities)
    # A device's own temperature is not that of its room.
    of_kind = [entity for entity in of_kind if house.layout.of(entity.id).is_primary]
    heard = set(spoken)
    called = [
        (name, entity)
        for entity in entities
        for name in house.names(entity)
        if heard.issuperset(_words_of(name)) and is_named(name, spoken)
    ]
    specific = most_specific(list({name for name, _ in called}))
    named = list({entity.id: entity for name, entity in called if name in specific}.values())
    areas = _areas(spoken, house) or (areas_nearby if not named else ())
    here = [entity for entity in of_kind if house.areas.get(entity.id) in areas]
    if len(named) > len(specific):  # Several share a name, so only the room can tell them apart.
        placed = [entity for entity in named if house.areas.get(entity.id) in areas]
        return _Meant(placed or named, bool(placed))
    if named:
        # "Is the front door locked?" names the door and means its lock.
        namesakes = [
            entity
            for entity in of_kind
            if all(one.kind != entity.kind for one in named)
            and any(set(words(one.name)) < set(words(entity.name)) for one in named)
        ]
        # "The kitchen and hall lights" may name one light and only point to another.
        rooms = {house.areas.get(entity.id) for entity in named}
        others = [entity for entity in here if house.areas.get(entity.id) not in rooms]
        # "The hall light and the fan" names one thing, and gives only the kind of another.
        unnamed = kinds & SERVICES.keys() - {entity.kind for entity in (*named, *namesakes)}
        for kind in unnamed if " ^" in said[2:] else ():
            if len(only := [e for e in of_kind if e.kind == kind and e not in others]) == 1:
                others += only
        return _Meant([*namesakes, *named, *others], True)
    candidates = here if areas else of_kind
    places = [*_named(house.layout.areas, spoken), *_named(house.layout.floors, spoken)]
    own = keywords(said) - keywords(" ".join([*areas, *(n for p in places for n in p.names)]))
    if partly := [entity for entity in candidates if own - _KNOWN_WORDS & keywords(entity.name)]:
        return _Meant(partly, len(partly) == 1 or bool(areas))
    if not (areas or has(EVERYTHING, said)):
        # There may be just one "lamp" among the lights, or one player that plays.
        worded = [e for e in candidates if own - {e.kind} & keywords(e.name)]
        playing = [entity for entity in candidates if entity.state == "playing"]
        if len(only := worded or playing) == 1:
            return _Meant(only, True)
    is_sure = bool(areas) or len(candidates) == 1 or has(EVERYTHING, said)
    return _Meant(candidates, is_sure and bool(candidates))


def _of_kinds(kinds: set[str], said: str, entities: Sequence[Entity]) -> list[Entity]:
    if not kinds and has("^open|^close|^shut", said):
        return [entity for entity in entities if entity.kind == "cover" and has("garage", said)]
    if "temperature" in kinds and has("^set|^make|^turn|调到|设为", said):
        kinds = kinds - {"temperature"} | {"climate"}
    return [
        entity
        for entity in entities
        if entity.device_class in kinds
        # Home Assistant counts a garage door among the covers, but nobody calls it a blind.
        or (entity.kind in kinds and entity.device_class not in ("garage", "gate", "door"))
    ]


def _subject(meant: Sequence[Entity], house: Snapshot) -> str:
    """A query for home_states that finds them, or the first of them."""
    first, rooms = meant[0], {house.areas.get(entity.id) for entity in meant}
    if len(meant) == 1 or any(entity.kind != first.kind for entity in meant):
        return first.id
    floors = {house.layout.of(entity.id).floor for entity in meant}
    floor = floors.pop() if len(floors) == 1 else None
    room = house.areas.get(first.id, "") if len(rooms) == 1 else floor.name if floor else ""
    return f"{room} {first.device_class or first.kind}".strip()


def _note_event(clause: Clause, meant: _Meant, found: Mentioned) -> None:
    """For a condition, such as "when the door opens"."""
    for entity in meant.entities[:MOST_SHOWN] if meant.is_sure else ():
        possible = STATES_OF.get(entity.kind, ("on", "off"))
        if state := next((each for each in possible if has(STATES[each], clause.said)), None):
            limit = _NUMBER.search(clause.text) if entity.kind == "sensor" else None
            found.note("watched", entity.id)
            found.note("state", f"{state} {limit[0]}" if limit else state)


def _note_command(clause: Clause, meant: _Meant, found: Mentioned, house: Snapshot) -> None:
    workable = [entity for entity in meant.entities if entity.kind in SERVICES]
    names = [name for entity in meant.entities for name in _every_name(entity, house)]
    said = clause.said.replace(" 开 关 ", " ")
    for name in sorted(list(dict.fromkeys(names))[: 4 * MOST_SHOWN], key=len, reverse=True):
        said = said.replace(spaced(name), " ") if name else said
    spoken = set(said.split())
    numbers = [n for n in _NUMBER.findall(clause.text) if re.split(r"\D", n)[0] in spoken]
    numbers += ["50"] * has("halfway|half way|一半", said)
    colours = [name for name, phrases in vocabulary.COLOURS.items() if has(phrases, said)]
    asked = {
        kind: _services(kind, said, house, has_number=bool(numbers), has_colour=bool(colours))
        for kind in {entity.kind for entity in workable}
    }
    targets = [entity for entity in workable if asked[entity.kind]] or workable
    services = [service for entity in targets for service in asked[entity.kind]]
    if len(targets) > 1 and not meant.is_sure:
        found.is_unclear = found.is_unclear or bool(services)
        return
    if _is_more_than_a_command(said, meant.entities, names) or len(numbers) > 1:
        return
    choices = _targets(targets, clause, house)
    found.note("target", *choices)
    if choices and services and not _BY_SO_MUCH.search(clause.text):
        found.note("command", "plain")
        found.note("service", *services)
        if numbers and any(map(takes_a_number, services)):
            found.note("value", numbers[-1])
        elif colours and "light.turn_on" in services:
            found.note("value", colours[0])
    else:
        usual = (f"{entity.kind}.{name}" for entity in targets for name in SERVICES[entity.kind])
        found.note("service", *(service for service in usual if service in house.services))


def _is_more_than_a_command(said: str, meant: Sequence[Entity], names: Sequence[str]) -> bool:
    """A word left over, such as "upstairs" or "sunset", may change all that was meant."""
    kinds = {"temperature"} | {kind for e in meant for kind in (e.kind, e.device_class)}
    known = [VERBS, vocabulary.FILLER, EVERYTHING, *vocabulary.COLOURS.values()]
    known += [*(KINDS.get(kind, "") for kind in kinds), *set(names)]
    left = content_words(said).difference(*map(words, known))
    return has("is|are|was|were|from", said) or not all(word.isdigit() for word in left)


def _targets(targets: Sequence[Entity], clause: Clause, house: Snapshot) -> list[str]:
    """The choices for `entity`. Where all of them are meant, that is one choice."""
    is_plural = (
        _PLURAL.search(clause.text) or has(EVERYTHING, clause.said) or " ^" in clause.said[2:]
    )
    if len(targets) < 2 or not is_plural or any(e.kind != targets[0].kind for e in targets):
        return [entity.id for entity in targets[:MOST_SHOWN]]
    alike = (entity.id for entity in house.entities.values() if entity.kind == targets[0].kind)
    if {e.id for e in targets} == {key for key in alike if house.layout.of(key).is_primary}:
        return ["all"]
    return [", ".join(entity.id for entity in targets)] if len(targets) <= 2 * MOST_SHOWN else []


def _services(
    kind: str, said: str, house: Snapshot, *, has_number: bool, has_colour: bool
) -> list[str]:
    is_off = has(vocabulary.OFF, said)
    if kind == "light" and (has_number or has_colour) and not is_off:
        return ["light.turn_on"]
    # "Off, on the landing" says where.
    said = re.sub(" on (the|my|our) ", " ", said) if is_off else said
    asked = [f"{kind}.{name}" for name, cue in SERVICES[kind].items() if has(cue, said)]
    asked = [service for service in asked if service in house.services]
    setting = [service for service in asked if "set" in service.partition(".")[2].split("_")]
    if has_number and setting:
        return setting
    asked = [service for service in asked if service not in setting]
    # "Pause the music on the speaker" does not ask to turn it on.
    return [service for service in asked if ".turn_" not in service] or asked
