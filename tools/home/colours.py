"""Colours by name. Home Assistant knows those of CSS, and makes any other word white."""

import colorsys
import re
from collections.abc import Mapping
from typing import Any

from tools.contract import ToolError
from tools.home.vocabulary import COLOURS
from tools.suggestions import nearest

_OTHERS = {"cyan": "cyan|青", "gold": "gold|金", "white": "white|白", "orange": "orange|橘"}


def as_data(said: str) -> dict[str, Any]:
    from PIL.ImageColor import colormap, getrgb

    if re.fullmatch(r"#[0-9a-f]{6}", said):
        return {"rgb_color": list(getrgb(said))}
    word = re.sub("色光?$|光$", "", said.replace(" ", ""))
    known = (
        name for table in (COLOURS, _OTHERS) for name in table if word in table[name].split("|")
    )
    if (name := next(known, word)) in colormap:
        return {"color_name": name}
    near = nearest(name, colormap)
    raise ToolError(
        f"{said[:60]!r} is no brightness or colour. Give one such as 30%, dimmer, red or 2700K.",
        "invalid_arguments",
        meant=(said, near[0]) if near else None,
    )


def hue_and_saturation(data: Mapping[str, Any]) -> tuple[float, float] | None:
    """Of the colour that a call asks for, in degrees and percent."""
    try:
        if "hs_color" in data:
            return float(data["hs_color"][0]), float(data["hs_color"][1])
        if "color_name" in data:
            from PIL.ImageColor import getrgb

            rgb = getrgb(str(data["color_name"]).replace(" ", ""))
        else:
            rgb = data["rgb_color"]
        hue, saturation, _ = colorsys.rgb_to_hsv(*map(float, rgb[:3]))
    except (LookupError, TypeError, ValueError):
        return None
    return hue * 360, saturation * 100
