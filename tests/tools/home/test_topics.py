from hypothesis import given, settings
from hypothesis import strategies as st

from node_client.mqtt import matches
from tools.home.mqtt_overlap import disjoint

topics = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)
filters = st.builds(
    lambda levels, last: "/".join([*levels, last]),
    st.lists(st.sampled_from("ab+"), max_size=2),
    st.sampled_from("ab+#"),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(filters, max_size=5), topics)
def test_a_wanted_topic_matches_exactly_one_subscription(wanted, topic):
    count = sum(matches(each, topic) for each in disjoint(wanted))
    assert count == 1 if any(matches(each, topic) for each in wanted) else count <= 1


def test_unrelated_filters_are_not_widened():
    assert disjoint(["a/+", "b/#", "c", "a/x"]) == {"a/+", "b/#", "c"}
