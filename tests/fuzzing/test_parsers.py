import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from node_client.json_values import ValueCounter
from tests.fuzzing.parsers import PARSERS
from tools.fs.patch_matching import _occurrences

FEW = settings(max_examples=max(settings().max_examples // 4, 25))


@pytest.mark.parametrize("name", PARSERS)
@FEW
@given(data=st.data())
def test_a_parser_raises_only_the_errors_that_it_explains(name, data):
    parser = PARSERS[name]
    runs = st.tuples(st.sampled_from(parser.pieces), st.sampled_from([1, 1, 1, 2, 30]))
    text = "".join(piece * times for piece, times in data.draw(st.lists(runs, max_size=8)))
    parser.run(data.draw(st.sampled_from(parser.starts)) + text)


@given(st.lists(st.text('\\",[{a'), min_size=1), st.integers(1, 7))
def test_values_are_counted_alike_however_the_request_is_cut(texts, size):
    body, counter = json.dumps(texts).encode(), ValueCounter()
    for at in range(0, len(body), size):
        counter.feed(body[at : at + size])
    assert counter.count == len(texts)


@given(st.text("ab", min_size=1, max_size=4), st.text("ab", max_size=20))
def test_a_hunk_is_found_wherever_it_fits(want, have):
    places = [at for at in range(len(have)) if have.startswith(want, at)]
    assert _occurrences([*want], [*have]) == places
