import html
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.features.channels.markup import dialects
from tests.support.chat import utf16_length
from tests.support.telegram import Entities

TELEGRAM, SLACK, DISCORD = dialects.Telegram(), dialects.Slack(), dialects.Discord()
WHATSAPP, MATRIX = dialects.WhatsApp(), dialects.Matrix()
ALL = [TELEGRAM, SLACK, DISCORD, WHATSAPP, MATRIX]
URL = "https://example.org/a_(b)"


def split(markdown, dialect):
    return dialect.split(markdown)


def rendered(markdown, dialect):
    (part,) = split(markdown, dialect)
    return part.markup


def small(dialect, limit):
    dialect = type(dialect)()
    dialect.limit = limit
    return dialect


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        (TELEGRAM, f"<b>{URL}</b> sensor.hall_temp_2 1&lt;2 &amp; 3&gt;2"),
        (MATRIX, f"<b>{URL}</b> sensor.hall_temp_2 1&lt;2 &amp; 3&gt;2"),
        (SLACK, f"*<{URL}>* sensor.hall_temp_2 1&lt;2 &amp; 3&gt;2"),
        (DISCORD, f"**{URL}** sensor.hall_temp_2 1<2 & 3>2"),
        (WHATSAPP, f"*{URL}* sensor.hall_temp_2 1<2 & 3>2"),
    ],
)
def test_links_and_entity_ids_stay_exact_and_are_escaped_once(dialect, expected):
    assert rendered(f"**{URL}** sensor.hall_temp_2 1<2 & 3>2", dialect) == expected


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        (
            TELEGRAM,
            '<b>Plan</b>\n\n• <i>a</i> <s>b</s> <code>c</code>\n• <a href="https://e.org/?a=1&amp;b">d</a>\n\n'
            "<blockquote>q</blockquote>",
        ),
        (SLACK, "*Plan*\n\n• _a_ ~b~ `c`\n• <https://e.org/?a=1&amp;b|d>\n\n> q"),
        (DISCORD, "**Plan**\n\n• *a* ~~b~~ `c`\n• [d](<https://e.org/?a=1&b>)\n\n> q"),
        (WHATSAPP, "*Plan*\n\n• _a_ ~b~ `c`\n• d (https://e.org/?a=1&b)\n\n> q"),
    ],
)
def test_markdown_becomes_the_platforms_own(dialect, expected):
    markdown = "# Plan\n- *a* ~~b~~ `c`\n- [d](https://e.org/?a=1&b)\n\n> q"
    assert rendered(markdown, dialect) == expected


@pytest.mark.parametrize(
    "text",
    ["__init__.py", "2*3*4", "https://e.org/__a__/*b*/c.", "<b>hi</b>", r"C:\Users\ann", "[1]: x"],
)
def test_text_that_only_looks_like_markup_is_kept(text):
    assert Entities(rendered(text, TELEGRAM)).text == text


@pytest.mark.parametrize(
    "text",
    [
        r"\\nas\share\_old\*.txt",
        r"C:\*.log D:\.config",
        r"^\d+\.\d+\$ and \(x\) \[y\]",
        "make \\\nall",
        "3. c\n7. g\n7. h",
        "1) a\n2) b",
        "007. Bond",
        "intro\n\n" + ">" * 150 + " deep",
    ],
)
def test_backslashes_numbers_and_deep_quotes_stay_as_written(text):
    assert Entities(rendered(text, TELEGRAM)).text == text


def test_a_deliberate_escape_and_a_list_of_ones_are_read_as_markdown():
    assert rendered(r"\*a\* snake\_case 1\. b", TELEGRAM) == "*a* snake_case 1. b"
    assert rendered("1. a\n1. b", TELEGRAM) == "1. a\n2. b"


def test_a_table_loses_no_cell_and_no_strike():
    table = "| Command | Does |\n|---|---|\n| `ls | wc` | counts |"
    assert rendered(f"Try:\n{table}", WHATSAPP) == f"Try:\n\n```\n{table}\n```"
    assert rendered("| Price |\n|---|\n| ~~9~~ 7 |", WHATSAPP) == "Price\n~9~ 7"


def test_bold_works_without_spaces_in_chinese():
    assert rendered("**注意：**请关门", TELEGRAM) == "<b>注意：</b>请关门"


def test_a_table_is_aligned_by_display_width():
    table = "| 房间 | °C |\n|---|---|\n| hall | 19 |\n| 厨 | 21 |"
    assert rendered(table, WHATSAPP) == "```\n房间  °C\nhall  19\n厨    21\n```"


def test_a_table_keeps_its_links():
    table = "| Job | Pay |\n|---|---|\n| [Cook](https://e.org/1) | 9 |"
    assert rendered(table, SLACK) == "Job | Pay\n<https://e.org/1|Cook> | 9"


def test_a_fence_inside_code_cannot_end_the_block():
    assert rendered("````\necho '```'; rm x\n````", DISCORD).count("```") == 2


@pytest.mark.parametrize("length", [*range(1985, 2011), 5000])
@pytest.mark.parametrize("line", ["x", "    print('0123456789')\n"])
def test_reopened_fences_never_push_a_part_over_the_limit(length, line):
    code = (line * length)[:length].rstrip() + ";"
    parts = [part.markup for part in split(f"```python\n{code}\n```", DISCORD)]

    assert all(len(part) <= 2000 for part in parts)
    bodies = [re.fullmatch(r"```python\n(.*)\n```", part, re.DOTALL)[1] for part in parts]
    assert ("\n" if "\n" in line else "").join(bodies) == code


@pytest.mark.parametrize("dialect", ALL)
@pytest.mark.parametrize("character", ["👨‍👩‍👧‍👦", "🇳🇿", "e\u0301", "汉"])
def test_no_character_is_cut_in_two(dialect, character):
    parts = split(character * 200, small(dialect, 301))

    assert sum(part.plain.count(character) for part in parts) == 200
    assert not any(part.plain.replace(character, "") for part in parts)


def test_telegram_counts_utf16_units_after_the_tags_are_gone():
    assert len(split("`" + "<" * 4096 + "`", TELEGRAM)) == 1
    assert [len(part.plain) for part in split("😀" * 2049, TELEGRAM)] == [2048, 1]


@pytest.mark.parametrize("padding", range(1940, 2000, 7))
def test_a_link_or_a_short_block_moves_whole_to_the_next_part(padding):
    for whole in ("[two words](<https://example.org/x>)", URL, "```\na b\nc d\ne f\n```"):
        parts = split("a" * padding + f"\n{whole}\nend", DISCORD)
        assert any(whole in part.markup for part in parts)


def test_an_address_longer_than_a_message_is_not_lost():
    address = "https://example.org/" + "a" * 3000
    assert address in "".join(part.markup for part in split(f"[here]({address})", DISCORD))


PIECES = [*"*_`~>#|[]()<&\\-\n 汉😀", "**", "```", "\n\n", "\n- ", "\n> ", URL, f"[k]({URL})"]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.sampled_from([*PIECES, "Q", "Q Q", "QQQQQQQQQQQQQQQQQQQQQQ"]), max_size=120))
def test_any_markdown_gives_valid_parts_that_keep_every_word(pieces):
    # A line break after each backtick or tilde keeps letters out of a block's language.
    markdown = re.sub(r"([`~])(?=[^`~\n]*Q)", "\\1\n", "".join(pieces))
    for dialect in ALL:
        parts = split(markdown, small(dialect, 200))
        for part in parts:
            text = Entities(part.markup).text if dialect is TELEGRAM else part.markup
            assert text.strip()
            assert (len(json.dumps(text)) if dialect is MATRIX else utf16_length(text)) <= 200
        assert sum(html.unescape(part.plain).count("Q") for part in parts) >= markdown.count("Q")
