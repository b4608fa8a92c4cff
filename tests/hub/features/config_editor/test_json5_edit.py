import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.features.config_editor.json5_edit import EditError, remove_value, render, set_values

TEXT = """// My hub
{
  channels: {
    telegram: { botToken: "${BOT_TOKEN}" }, // the family bot
  },
  /* { tools: "not this" } */
  'tools': {
    profile: "coding" // for now
  }
}
"""


def test_replacing_a_value_changes_nothing_else():
    assert set_values(TEXT, {("tools", "profile"): "full"}) == TEXT.replace("coding", "full")


def test_a_new_key_gets_its_own_line_below_its_neighbours_comment():
    edited = set_values(TEXT, {("tools", "exec", "mode"): "ask"})

    assert '    profile: "coding", // for now\n    exec: { mode: "ask" },\n  }' in edited
    assert '"${BOT_TOKEN}" }, // the family bot' in edited


def test_a_windows_file_keeps_its_line_endings():
    edited = set_values(TEXT.replace("\n", "\r\n"), {("list",): ["a long entry"] * 12})

    assert "\n" not in edited.replace("\r\n", "")
    assert json5.loads(edited)["list"] == ["a long entry"] * 12


def test_a_repeated_key_is_changed_where_it_counts_and_removed_everywhere():
    assert set_values("{a: 1, a: 2}", {("a",): 3}) == "{a: 1, a: 3}"
    assert json5.loads(remove_value("{a: 1, a: 2}", ("a",))) == {}


def test_removing_a_key_keeps_the_comments_around_it():
    edited = remove_value(TEXT, ("channels", "telegram"))

    assert json5.loads(edited) == {"channels": {}, "tools": {"profile": "coding"}}
    assert "// the family bot" in edited


@pytest.mark.parametrize(
    ("text", "message"),
    [("{a: ", "not valid JSON5"), ("[]", "one object"), ("{a: 'x'}", "a is not an object")],
)
def test_an_impossible_edit_names_its_cause(text, message):
    with pytest.raises(EditError, match=message):
        set_values(text, {("a", "b"): 1})


KEYS = st.sampled_from(["a", "b", "a b", "厨房", "//", '"', "}"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a/*'\"\\{},\n\u2028中", max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=4), KEYS, VALUES, st.sampled_from([None, 2, "ours"]))
def test_edits_agree_with_the_parser(config, key, value, layout):
    body = render(config) if layout == "ours" else json5.dumps(config, indent=layout)
    text = f"/* top */ {{ inner: {body} // end\n}}"

    edited = set_values(text, {("inner", key): value})
    removed = remove_value(edited, ("inner", key))

    assert json5.loads(edited) == {"inner": {**config, key: value}}
    config.pop(key, None)
    assert json5.loads(removed) == {"inner": config}
    assert removed.startswith("/* top */") and "// end" in removed
