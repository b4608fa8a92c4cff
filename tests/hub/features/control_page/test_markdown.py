import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.features.control_page.markdown import MAX_CHARS, to_tree

PIECES = ["[a](", "![a](", "<", ">", ")", "javascript:", "JaVa\tscript:", "data:text/html,", "//b"]
PIECES += ["https://b", "http://[", "&#106;", "*", "`", "\n", "|", "-", "<script>", "[r]: ", "[r]"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_every_link_leads_to_the_web_and_no_markup_survives(text):
    tree = json.dumps(to_tree(text))

    assert all(re.match("https?:|mailto:", href) for href in re.findall('"href": "(.*?)"', tree))
    assert not {"script", "img"} & set(re.findall('"tag": "(.*?)"', tree))


def test_text_too_long_or_too_deep_is_shown_as_it_is():
    for text in ("*a* " * MAX_CHARS, "*a " * 2000 + "b* " * 2000):
        assert to_tree(text) == [{"tag": "pre", "children": [text]}]


@pytest.mark.parametrize(
    ("text", "bold"),
    [
        ("**注意：**请关门", ["注意："]),
        ("这是**“重点”**内容，**（二）**也是", ["“重点”", "（二）"]),
        ("二 ** 三 ** 四 `**注意：**请`", []),
    ],
)
def test_bold_needs_no_spaces_in_chinese(text, bold):
    tree = json.dumps(to_tree(text), ensure_ascii=False)

    assert re.findall(r'"strong", "children": \["(.*?)"', tree) == bold
