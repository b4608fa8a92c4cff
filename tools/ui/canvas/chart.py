"""Bar, line and pie charts as SVG, so that a canvas needs no chart library from the network."""

import math
from collections.abc import Iterator
from html import escape
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AliasChoices, ConfigDict, Field, model_validator

from tools.caller import Record

TOP, BOTTOM = 50, 440
LINE = 26
LONGEST_LABEL = 170
COLOURS = ("#3b82f6", "#f59e0b", "#10b981", "#ef4444", "#8b5cf6", "#06b6d4", "#ec4899", "#84cc16")

Value = Annotated[float, Field(allow_inf_nan=False, ge=-1e18, le=1e18)]


class Layout(NamedTuple):
    width: int
    most_labels: int
    """How many labels fit side by side under a plot."""
    keys_per_row: int
    title_size: int


WIDE = Layout(width=800, most_labels=12, keys_per_row=8, title_size=24)
NARROW = Layout(width=400, most_labels=7, keys_per_row=2, title_size=20)


class _Frame(NamedTuple):
    """What stands around a plot."""

    left: int
    right: int
    ticks: list[float]
    labels: dict[int, str]
    depth: int
    digits: int


class Series(Record):
    name: str = Field("", validation_alias=AliasChoices("name", "label"))
    values: list[Value | None] = Field(validation_alias=AliasChoices("values", "data"))


class Chart(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["bar", "line", "pie"] = "bar"
    title: str = ""
    labels: list[str] = Field(min_length=1, max_length=1000)
    series: list[Series] = Field(
        min_length=1, max_length=len(COLOURS), validation_alias=AliasChoices("series", "datasets")
    )

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        """Takes a lone `values`, and the Chart.js layout that models know by heart."""
        if isinstance(given, dict) and isinstance(given.get("data"), dict):
            given = {**given, **given["data"]}
        if isinstance(given, dict) and isinstance(given.get("type"), str):
            given = {**given, "type": given["type"].strip().lower()}
        if isinstance(given, dict) and "values" in given:
            return {"series": [{"values": given["values"]}], **given}
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for series in self.series:
            if len(series.values) != len(self.labels):
                raise ValueError(f"{len(self.labels)} labels but {len(series.values)} values")
        if self.type == "pie":
            values = [value or 0 for value in self.series[0].values]
            if len(self.series) > 1 or len(values) > 16 or min(values) < 0 or not sum(values):
                raise ValueError("a pie takes one series of up to 16 values, none below zero")
        return self


def chart_svg(chart: Chart, layout: Layout = WIDE) -> str:
    if chart.type == "pie":
        parts = _pie(chart, layout)
        height = 500 if layout == WIDE else 400 + len(chart.labels) * LINE
    else:
        parts, depth = _plot(chart, layout)
        height = 500 + depth + (len(chart.series) - 1) // layout.keys_per_row * LINE
    fitting = (layout.width - 10) * 16 / max(_width(chart.title), 1)
    size = int(max(14, min(layout.title_size, fitting)))
    title = _text(layout.width / 2, 28, _fit(chart.title, layout.width * 16 / size), size=size)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {layout.width} {height}" role="img" '
        f'aria-label="{escape(chart.title)}" fill="currentColor" font-size="16">'
        f"{title}{''.join(parts)}</svg>"
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", size: int = 16) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}"'
    return f"<text {place}>{escape(text)}</text>"


def _number(value: float, digits: int = 13) -> str:
    whole = len(f"{abs(value):.0f}") if abs(value) < 1e15 else 0
    return f"{value:,.{max(digits, whole)}g}"


def _digits(values: list[float]) -> int:
    """The fewest significant digits, from six, with which different values read differently."""

    def readings(digits: int) -> int:
        return len({_number(value, digits) for value in values})

    different = readings(15)
    return next(digits for digits in (6, 7, 8, 10, 12, 15) if readings(digits) >= different)


def _width(text: str) -> int:
    """A guess at the pixels that a label takes; East Asian characters are twice as wide."""
    return sum(16 if ord(character) > 0x2E80 else 9 for character in text)


def _fit(text: str, pixels: float) -> str:
    """Cuts out the middle, since labels that begin alike differ at their ends."""
    if len(text) <= 80 and _width(text) <= pixels:
        return text
    each = min(len(text) // 2, 40)
    while each > 1 and _width(f"{text[:each]}…{text[-each:]}") > pixels:
        each -= 1
    return f"{text[:each]}…{text[-each:]}" if each else text


def _ticks(low: float, high: float) -> list[float]:
    if high - low <= max(abs(high), 1e-3) * 1e-9:
        low, high = min(low, 0), max(high, 0) or 1
    rough = max((high - low) / 5, 1e-13)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _plot(chart: Chart, layout: Layout) -> tuple[Iterator[str], int]:
    """Also how much more height its labels take. They are slanted if they do not fit upright."""
    values = [value for series in chart.series for value in series.values if value is not None]
    # Bars are read by their length, so they start at zero.
    spread = [*values, 0] if chart.type == "bar" or not values else values
    ticks = _ticks(min(spread), max(spread))
    right = layout.width * 39 // 40
    left = max(layout.width // 10, 16 + max(_width(_number(tick)) for tick in ticks))
    count, most = len(chart.labels), layout.most_labels
    every = 1 if count <= most else math.ceil(count / (most // 2 + 1))
    labels = {n: _fit(chart.labels[n], LONGEST_LABEL) for n in range(0, count, every)}
    longest = max(map(_width, labels.values()))
    slanted = longest > (right - left) / count * every - 4
    if slanted:
        left = max(left, int(_width(labels[0]) * 0.6))
    depth = int(longest * 0.9) if slanted else 0
    frame = _Frame(left, right, ticks, labels, depth, _digits(values))
    return _draw_plot(chart, layout, frame), depth


def _label(x: float, text: str, slanted: bool) -> str:
    if not slanted:
        return _text(x, BOTTOM + 22, text)
    turned = f"translate({x + 6:.1f} {BOTTOM + 14}) rotate(-60)"
    return f'<g transform="{turned}">{_text(0, 0, text, "end")}</g>'


def _draw_plot(chart: Chart, layout: Layout, frame: _Frame) -> Iterator[str]:
    left, right, ticks, labels, depth, digits = frame
    slot = (right - left) / len(chart.labels)

    def y(value: float) -> float:
        return BOTTOM - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (BOTTOM - TOP - 16)

    for tick in ticks:
        yield f'<path d="M{left} {y(tick):.1f}H{right}" stroke="currentColor" opacity=".15"/>'
        yield _text(left - 8, y(tick) + 5, _number(tick), "end")
    for index, label in labels.items():
        yield _label(left + (index + 0.5) * slot, label, slanted=depth > 0)
    bar, readings = slot * 0.7 / len(chart.series), []
    for number, (series, colour) in enumerate(zip(chart.series, COLOURS, strict=False)):
        path, pen = [], "M"
        for index, value in enumerate(series.values):
            if value is None:
                pen = "M"
                continue
            x = left + (index + 0.5) * slot
            if chart.type == "bar":
                x += (number + 0.5) * bar - slot * 0.35
                yield _stroke(f"M{x:.1f} {y(0):.1f}V{y(value):.1f}", colour, bar * 0.92)
            elif slot > 8:
                yield f'<circle cx="{x:.1f}" cy="{y(value):.1f}" r="4" fill="{colour}"/>'
            path.append(f"{pen}{x:.1f} {y(value):.1f}")
            pen = "L"
            if _width(reading := _number(value, digits)) * 0.8 < slot * 0.85 / len(chart.series):
                height = y(value) - 8 if value >= 0 else y(value) + 16
                readings.append(_text(x, height, reading, size=14))
        if chart.type == "line":
            yield _stroke("".join(path), colour, 3)
        if series.name:
            room = (right - left) / min(len(chart.series), layout.keys_per_row)
            row, column = divmod(number, layout.keys_per_row)
            name = _fit(series.name, room - 30)
            yield _key(left + column * room, 490 + depth + row * LINE, name, colour)
    # Last, and outlined in the background's colour, so that no line runs through them.
    yield f'<g stroke="Canvas" stroke-width="4" paint-order="stroke">{"".join(readings)}</g>'


def _stroke(path: str, colour: str, width: float) -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:.2f}"/>'


def _key(x: float, y: float, text: str, colour: str) -> str:
    swatch = f'<rect x="{x:.1f}" y="{y - 13:.1f}" width="14" height="14" rx="3" fill="{colour}"/>'
    return swatch + _text(x + 20, y, text, "start")


def _pie(chart: Chart, layout: Layout) -> Iterator[str]:
    values = [value or 0 for value in chart.series[0].values]
    total, passed, digits = sum(values), 0.0, _digits(values)
    # The keys stand beside a wide pie, and under a narrow one.
    x, y, radius = (240, 270, 200) if layout == WIDE else (200, 210, 160)
    keys_x, keys_y = (480, 285 - len(values) / 2 * LINE) if layout == WIDE else (30, 410)
    for index, (label, value) in enumerate(zip(chart.labels, values, strict=True)):
        colour = COLOURS[index % len(COLOURS)] + ("88" if index >= len(COLOURS) else "")
        share = value / total * 100
        # A dashed ring, unlike an arc, also draws a slice that is the whole pie.
        yield (
            f'<circle cx="{x}" cy="{y}" r="{radius // 2}" fill="none" stroke="{colour}" '
            f'stroke-width="{radius}" pathLength="100" stroke-dasharray="{share * 1.02:.3f} 100" '
            f'stroke-dashoffset="{-passed:.3f}" transform="rotate(-90 {x} {y})"/>'
        )
        passed += share
        percent = "<1" if 0 < share < 1 else ">99" if 99 < share < 100 else f"{share:.0f}"
        caption = f"{_fit(label, LONGEST_LABEL)}  {_number(value, digits)} ({percent}%)"
        yield _key(keys_x, keys_y + index * LINE, caption, colour)
