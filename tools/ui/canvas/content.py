"""What the agent gives, as the HTML that a canvas shows."""

import re
from html import escape
from typing import Literal

from pydantic import ValidationError

from tools.contract import ToolError
from tools.ui.canvas.chart import NARROW, Chart, chart_svg

Kind = Literal["html", "svg", "markdown", "chart"]

_BASE = (
    "<style>:root{color-scheme:light dark;font:clamp(16px,2.4vmin,26px)/1.5 system-ui,sans-serif}"
    "</style>"
)
_PICTURE = (
    f"{_BASE}<style>body{{margin:0}}body>svg,body>img,body>iframe{{display:block;border:0;"
    "box-sizing:border-box;width:100vw;height:100vh;object-fit:contain}body>svg{padding:2vmin}"
    "</style>"
)
# A drawing with no background of its own is nearly always made for white paper.
_PAPER = "<style>:root{color-scheme:only light}</style>"
# Shrunk to a phone's width, the wide chart's labels would be too small to read.
_CHOOSE_CHART = """<script>{
const wide = document.querySelector("svg");
const narrow = document.querySelector("template").content.firstChild;
const phone = matchMedia("(max-width: 640px) and (max-aspect-ratio: 5/4)");
phone.onchange = () => (phone.matches ? wide.replaceWith(narrow) : narrow.replaceWith(wide));
if (phone.matches) phone.onchange();
}</script>"""
_PROSE = (
    f"{_BASE}<style>body{{max-width:46rem;margin:0 auto;padding:1rem 1.5rem}}img{{max-width:100%}}"
    "p,li{overflow-wrap:anywhere}"
    "table{border-collapse:collapse;width:100%}pre{overflow:auto}svg,img{background:#fff;color:#000}"
    "th,td{padding:.4rem .8rem;border-bottom:1px solid #8885;text-align:left}</style>"
)


def kind_of(content: str) -> Kind:
    start = re.sub(r"^(\s|<\?xml[^>]*>|<!--.*?-->)*", "", content[:2000], flags=re.DOTALL).lower()
    if start.startswith(("<svg", "<!doctype svg")):
        return "svg"
    return "html" if start.startswith("<") else "chart" if start.startswith("{") else "markdown"


def as_html(content: str, kind: Kind | None) -> str:
    """Blocks, so call it in a thread."""
    kind = kind or kind_of(content)
    if kind == "markdown":
        from markdown_it import MarkdownIt

        from tools.markdown_emphasis import needing_no_spaces
        from tools.markdown_limits import TooMuchMarkup, limited

        parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        try:
            return _PROSE + str(limited(needing_no_spaces(parser)).render(content))
        except (TooMuchMarkup, RecursionError):
            return f"{_PROSE}<pre>{escape(content)}</pre>"
    if kind == "chart":
        chart = _chart(content)
        narrow = f"<template>{chart_svg(chart, NARROW)}</template>"
        return _PICTURE + chart_svg(chart) + narrow + _CHOOSE_CHART
    return _PICTURE + _PAPER + content if kind == "svg" else content


def picture_html(mime: str, base64: str) -> str:
    paper = "" if mime == "image/jpeg" else _PAPER
    return f'{_PICTURE}{paper}<img alt="" src="data:{mime};base64,{base64}">'


def site_html(url: str) -> str:
    return f'{_PICTURE}<iframe src="{escape(url)}"></iframe>'


def _chart(content: str) -> Chart:
    try:
        return Chart.model_validate_json(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise ToolError(
            f"The chart is not valid ({f'{place}: ' if place else ''}{problem['msg']}). Give JSON "
            'like {"type":"bar","labels":["Mon","Tue"],"series":[{"name":"kWh","values":[3,5]}]}.'
        ) from None
