import json
import random
import struct

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from hypothesis import given, settings
from hypothesis import strategies as st

from node_client.protocol.frames import (
    MAX_MESSAGE_BYTES,
    PIECE_BYTES,
    FrameDecryptor,
    FrameEncryptor,
    TooLarge,
)
from node_client.protocol.messages import Call, Event, NodeStatus, Ping, Result

KEY, TOPIC = bytes(range(32)), "nodehub/h/node/n/reply"
RESULT = Result(exp=1, result={"word": "客厅"})
seeded = settings(derandomize=True, deadline=None)


def sealed_whole(plain):
    head, nonce = b"\x01" + bytes(16) + struct.pack(">HH", 0, 1), bytes(12)
    return head + nonce + AESGCM(KEY).encrypt(nonce, plain, head + TOPIC.encode())


def by_the_manual(header):
    return sealed_whole(struct.pack(">I", len(header)) + header + b"picture")


def test_a_frame_built_from_the_manual_opens_and_unknown_fields_are_ignored():
    header = {"type": "result", "id": "7", "exp": 5, "result": {"a": 1}, "later": True}

    message, data = FrameDecryptor(KEY).open(TOPIC, by_the_manual(json.dumps(header).encode()))

    assert (message, data) == (Result(id="7", exp=5, result={"a": 1}), b"picture")


@pytest.mark.parametrize("header", [b'{"type":"later","id":"7"}', b"[" * 100_000, b"\xff", b""])
def test_an_authentic_message_that_cannot_be_read_is_ignored(header):
    assert FrameDecryptor(KEY).open(TOPIC, by_the_manual(header)) is None


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=70),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
HEADERS = [
    Result(id="7", exp=5, result={}),
    Call(id="7", exp=5, start_by=4, command="camera.snap"),
    NodeStatus(id="7", exp=5, synced=1, seq=1),
    Event(id="7", exp=5, kind="motion"),
]


@seeded
@given(st.sampled_from(HEADERS), st.data())
def test_an_authentic_header_with_any_value_is_ignored_or_opens_as_it_was_sent(message, data):
    header = message.model_dump(mode="json")
    header[data.draw(st.sampled_from(sorted(header)))] = data.draw(ANY_JSON)

    if opened := FrameDecryptor(KEY).open(TOPIC, by_the_manual(json.dumps(header).encode())):
        assert (opened.message.id, opened.data) == (header["id"], b"picture")
        assert type(opened.message) is type(message) and 0 <= opened.message.exp < 2**53


@seeded
@given(st.binary(max_size=60))
def test_authentic_bytes_that_are_no_message_open_as_nothing(plain):
    assert FrameDecryptor(KEY).open(TOPIC, sealed_whole(plain)) is None


@seeded
@given(st.integers(0, 3 * PIECE_BYTES), st.randoms())
def test_frames_join_in_any_order_and_despite_repeats(size, rng):
    data = random.Random(size).randbytes(size)
    *frames, last = rng.sample(sealed := FrameEncryptor(KEY).seal(TOPIC, RESULT, data), len(sealed))
    opener = FrameDecryptor(KEY)

    assert not any(opener.open(TOPIC, frame) for frame in frames + frames)
    assert opener.open(TOPIC, last) == (RESULT, data)


def test_two_lossy_attempts_add_up():
    data, opener = bytes(3 * PIECE_BYTES), FrameDecryptor(KEY)
    first, second = (FrameEncryptor(KEY).seal(TOPIC, RESULT, data) for _ in range(2))

    opened = [opener.open(TOPIC, frame) for frame in first[::2] + second[1::2]]

    assert opened[-1] == (RESULT, data)


def test_changing_any_one_byte_the_topic_or_the_key_spoils_a_frame():
    [frame] = FrameEncryptor(KEY).seal(TOPIC, Ping())
    altered = [frame[:i] + bytes([frame[i] ^ 1]) + frame[i + 1 :] for i in range(len(frame))]

    assert FrameDecryptor(KEY).open(TOPIC, frame)
    assert not any(FrameDecryptor(KEY).open(TOPIC, each) for each in altered)
    assert FrameDecryptor(KEY).open(TOPIC.replace("/n/", "/m/"), frame) is None
    assert FrameDecryptor(bytes(32)).open(TOPIC, frame) is None


@seeded
@given(st.binary(max_size=200))
def test_noise_opens_as_nothing(noise):
    assert FrameDecryptor(KEY).open(TOPIC, noise) is None
    assert FrameDecryptor(KEY).open(TOPIC, b"\x01" + bytes(19) + b"\x01" + noise) is None


def test_a_message_over_the_limit_is_refused():
    with pytest.raises(TooLarge):
        FrameEncryptor(KEY).seal(TOPIC, RESULT, bytes(MAX_MESSAGE_BYTES))


def test_unfinished_transfers_give_way_to_newer_ones(monkeypatch):
    monkeypatch.setattr("node_client.protocol.frames.MAX_PIECES", 4)
    opener = FrameDecryptor(KEY)
    transfers = [
        FrameEncryptor(KEY).seal(TOPIC, Result(exp=1), bytes(PIECE_BYTES)) for _ in range(5)
    ]
    for first, _ in transfers:
        opener.open(TOPIC, first)

    assert opener.open(TOPIC, transfers[-1][1])
    assert opener.open(TOPIC, transfers[0][1]) is None


@pytest.mark.parametrize("value", [[1] * 100_001, "a" * 4 * 2**20], ids=["values", "bytes"])
def test_json_past_its_limits_is_neither_sealed_nor_parsed(value, monkeypatch):
    huge, opener = Result(exp=1, result={"a": value}), FrameDecryptor(KEY)
    with pytest.raises(TooLarge, match="100,000 values"):
        FrameEncryptor(KEY).seal(TOPIC, huge)
    with monkeypatch.context() as another_client:
        another_client.setattr("node_client.protocol.frames._check_size", lambda _: None)
        frames = FrameEncryptor(KEY).seal(TOPIC, huge)

    assert not any(opener.open(TOPIC, frame) for frame in frames)
