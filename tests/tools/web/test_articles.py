from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.website import SENTENCE
from tools.contract import ToolError
from tools.web.articles import read_html

PROSE = "".join(f"<p>Part {number}. {SENTENCE * 5}</p>" for number in range(8))


def read(body):
    return read_html("https://site.example/a/", f"<body>{body}</body>", "markdown")


def test_a_table_stays_in_its_place_within_an_article():
    table = "<table><caption>Pay</caption><tr><th>Job<th>Pay<tr><td>Miller<br>(day)<td>9|10</table>"
    text = read(f"<article>{PROSE}{table}<p>Afterwards. {SENTENCE}</p></article>").text
    assert "Pay\n\n| Job | Pay |\n| --- | --- |\n| Miller (day) | 9\\|10 |\n\nAfterwards" in text


def test_spanning_and_empty_cells_leave_the_others_in_their_columns():
    text = read(
        "<table><tr><th>City<th colspan=2>Pay<tr><td rowspan=2>Leeds<td><td>2<tr><td>3<td>4</table>"
    ).text
    assert text.endswith(
        "| City | Pay | Pay |\n| --- | --- | --- |\n| Leeds |  | 2 |\n| Leeds | 3 | 4 |"
    )


def test_a_table_inside_a_layout_table_is_still_a_table():
    text = read("<table><tr><td>Menu<td><table><tr><th>A<th>B<tr><td>1<td>2</table></table>").text
    assert "Menu" in text and "| 1 | 2 |" in text


def test_cards_below_a_long_introduction_are_kept():
    cards = "".join(
        f'<div class="card"><a href="/{n}">Cook {n}</a><span>{n}k</span></div>' for n in range(40)
    )
    text = read(f"<main><div>{PROSE}</div><div>{cards}</div></main>").text
    assert all(f"Cook {n}]" in text and f" {n}k" in text for n in range(40))


def test_a_highlighted_code_block_stays_whole():
    code = (
        '<pre><code><span>let</span> x: <a href="/u32">u32</a><span>;</span><br>go()</code></pre>'
    )
    assert "```\nlet x: u32;\ngo()\n```" in read(f"<article>{PROSE}{code}</article>").text


def test_pages_past_the_limits_say_so():
    assert "nested too deeply" in read("<div>" * 1000 + "deep").note
    with pytest.raises(ToolError, match="elements"):
        read("<i>x</i>" * 150_001)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.text("a钱|<&1", min_size=1), min_size=2, max_size=2), min_size=1))
def test_a_markdown_reader_finds_the_same_cells(rows):
    body = "".join(f"<tr><td>{escape(left)}<td>{escape(right)}" for left, right in rows)
    tokens = MarkdownIt().enable("table").parse(read(f"<table>{body}</table>").text)
    cells = [token.content for token in tokens if token.type == "inline"]
    assert cells == [cell for row in rows for cell in row]


def test_the_headers_and_footers_of_cards_are_not_taken_for_the_pages():
    card = "<div><header><h2>Cook {0}</h2></header><p>Leeds</p><footer>£4{0},000</footer></div>"
    text = read("".join(map(card.format, range(4))) + "<footer>Imprint</footer>").text
    assert all(f"Cook {n}" in text and f"£4{n},000" in text for n in range(4))
    assert "Imprint" not in text


def test_old_prices_and_powers_do_not_fuse_into_other_numbers():
    text = read("<table><tr><td><s>50</s><b>40</b><td>10<sup>2</sup></table>").text
    assert "| ~~50~~ 40 | 10^2 |" in text


def test_nested_and_aria_tables_keep_their_columns():
    inner = "<table><tr><td>9k<td>net</table>"
    text = read(f"<table><tr><th>Job<th>Pay<tr><td>Cook<td>{inner}<tr><td>Vet<td></table>").text
    assert "| Cook | 9k net |\n| Vet |  |" in text
    row = "<div role=row><span role=cell>Cook</span><span role=cell>9k</span></div>"
    assert "| Cook | 9k |" in read(f"<div role=table><div role=rowgroup>{row}</div></div>").text


def test_an_empty_app_and_a_forwarding_page_say_where_to_go():
    assert "browser" in read(f'<div id="root"></div><script></script>{SENTENCE * 5}').note
    forwarding = '<meta http-equiv="Refresh" content="0; URL=/jobs">'
    assert "https://site.example/jobs" in read(forwarding).note


def test_a_page_that_leaves_out_its_body_tag_is_read():
    source = "<!doctype html><title>Jobs</title><main><h1>Open</h1><ul><li>Baker</li></ul></main>"
    document = read_html("http://example.test/", source, "markdown")
    assert (document.title, "Baker" in document.text) == ("Jobs", True)
