from node_client.backoff import Backoff


def test_pauses_grow_to_their_limit_and_stay_there():
    assert [Backoff(0.5, 3, factor=2.0).pause(n) for n in (0, 1, 2, 3, 10**6)] == [0.5, 1, 2, 3, 3]


def test_jitter_spreads_pauses_and_never_lengthens_them():
    pauses = {Backoff(4, 4, jitter=0.5).pause(0) for _ in range(50)}

    assert len(pauses) > 1
    assert all(2 <= pause <= 4 for pause in pauses)
