"""Whose past a message may ask about."""

from collections.abc import Sequence

from tools.home.house import Entity, Snapshot
from tools.home.mentions import MOST_SHOWN
from tools.home.vocabulary import UTILITIES
from tools.phrases import content_words, has, keywords
from tools.utterance import Utterance

_CHART = "chart|plot|graph|图表|柱状图|折线图|曲线"
_USE = "use|used|using|usage|consume|consumed|consumption|produce|produced|make|generate|用|耗|发"
_OF_THE_HOUSE = content_words(
    f"{'|'.join(UTILITIES.values())}|{_USE}|{_CHART}|total house home whole far since over during"
    " past last show check put draw|家里|全家|一共|总共|量|度|看|查|画|张|到现在|以来|从|成|做"
)


def mentioned(
    message: Utterance,
    period: str,
    sure: Sequence[Entity],
    usable: Sequence[Entity],
    house: Snapshot,
) -> dict[str, list[str]]:
    """`sure` are the entities that the message singles out, and `period` its words for when."""
    if (
        not sure
        and has("garage|车库", message.said)
        and has("open|opened|closed|开|关", message.said)
    ):
        sure = [entity for entity in usable if entity.device_class in ("garage", "garage_door")]
    found = {"recorded": [entity.id for entity in sure[:MOST_SHOWN]]}
    utility = next((name for name, said in UTILITIES.items() if has(said, message.said)), None)
    is_charted = has(_CHART, message.said) and not (message.paths or message.urls)
    if utility and (is_charted or has(_USE, message.said)):
        rest = message.prose.lower().replace(period, " ") if period else message.prose
        classes = ("energy", "power") if utility in ("energy", "solar") else (utility,)
        meters = [e for e in usable if e.kind == "sensor" and e.device_class in classes]
        own = {word for word in keywords(rest) if not content_words(word) <= _OF_THE_HOUSE}
        named = [meter for meter in meters if own & keywords(" ".join(house.names(meter)))]
        # A meter counts energy exactly, where a power reading gives only an estimate.
        named = [meter for meter in named if meter.device_class != "power"] or named
        # "How much energy does a heat pump use?" is about something else.
        if named or not own or is_charted:
            found = {
                "recorded": [e.id for e in named[:MOST_SHOWN]] or [utility],
                "utility": [utility],
            }
    # A chart of numbers that the message gives needs no history.
    if is_charted and period:
        found["charted"] = found["recorded"]
    return found
