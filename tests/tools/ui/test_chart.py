import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.contract import ToolError
from tools.ui.canvas.chart import NARROW, Chart, chart_svg
from tools.ui.canvas.content import as_html


def test_bars_are_as_long_as_their_values_and_labels_stay_text():
    svg = chart_svg(Chart(title="<b>&", labels=["一", "<i>", 2026], values=[2, 4, -1]))
    lengths = [float(a) - float(b) for a, b in re.findall(r'd="M\S+ (\S+)V([\d.]+)"', svg)]
    assert [round(length / lengths[0], 2) for length in lengths] == [1, 2, -0.5]
    assert {"<b>&", "一", "<i>", "2026"} <= set(ElementTree.fromstring(svg).itertext())


def test_the_chart_js_layout_is_understood():
    data = {"labels": ["a", "b"], "datasets": [{"label": "kWh", "data": [1, None]}]}
    assert ">kWh<" in as_html(json.dumps({"type": "Line", "data": data}), None)


@pytest.mark.parametrize(
    ("chart", "cause"),
    [
        ('{"labels": ["a", "b"], "values": [1]}', "2 labels but 1 values"),
        ('{"labels": ["a"], "values": ["1,5"]}', "series.0.values.0"),
        ('{"type": "pie", "labels": ["a"], "values": [-1]}', "none below zero"),
        ('{"labels": ', "Invalid JSON"),
    ],
)
def test_a_bad_chart_names_the_cause(chart, cause):
    with pytest.raises(ToolError, match=cause):
        as_html(chart, None)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["bar", "line"]), st.lists(st.none() | st.floats(-1e18, 1e18), min_size=1))
def test_any_numbers_are_drawn_inside_the_picture(kind, values):
    svg = chart_svg(Chart(type=kind, labels=["x"] * len(values), values=values))
    heights = re.findall(r'cy="([^"]+)"|V([^"]+)"', svg)
    assert all(0 <= float(a or b) <= 500 for a, b in heights)
    assert len(heights) == sum(value is not None for value in values) or len(values) > 50


@pytest.mark.parametrize("kind", ["bar", "line", "pie"])
def test_values_that_differ_have_labels_that_differ(kind):
    svg = chart_svg(Chart(type=kind, labels=["a", "b", "c"], values=[12345.2, 12345.8, 12346.4]))
    assert all(label in svg for label in ("12,345.2", "12,345.8", "12,346.4"))


@pytest.mark.parametrize("kind", ["bar", "line", "pie"])
@pytest.mark.parametrize("start", ["2026-12-0", "Heating and hot water in room ", "客厅的落地灯"])
def test_names_that_begin_alike_can_be_told_apart_on_a_phone(kind, start):
    chart = Chart(type=kind, labels=[f"{start}{n}" for n in range(7)], values=[5] * 7)
    texts = ElementTree.fromstring(chart_svg(chart, NARROW)).itertext()
    assert len({text for text in texts if text.startswith(start[:4])}) == 7


def test_a_thin_slice_is_not_called_nothing():
    svg = chart_svg(Chart(type="pie", labels=["a", "b"], values=[1, 999]))
    assert "(&lt;1%)" in svg and "(&gt;99%)" in svg
