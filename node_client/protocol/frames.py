"""Sealing messages into frames that a broker can neither read, alter nor re-address."""

import hashlib
import logging
import os
import struct
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from node_client.json_values import MAX_JSON_VALUES, ValueCounter
from node_client.protocol.messages import WireMessage, parse

log = logging.getLogger(__name__)

VERSION = 1
PIECE_BYTES = 128 * 1024
MAX_PIECES = 512
MAX_MESSAGE_BYTES = PIECE_BYTES * MAX_PIECES
MAX_HEADER_BYTES = 4 * 2**20
"""The JSON of a message. Files and pictures travel beside it, where they cost no parsing."""
STALL_SECONDS = 60
SLOW_LINK_BYTES_PER_SECOND = 1_000_000
"""A long message is not sent again while a link this slow could still be carrying it."""

_HEAD = struct.Struct(">B16sHH")
_LENGTH = struct.Struct(">I")
_BODY_START = _HEAD.size + 12
MIN_FRAME_BYTES = _BODY_START + 16
MAX_FRAME_BYTES = MIN_FRAME_BYTES + PIECE_BYTES


class TooLarge(ValueError):
    pass


class Opened(NamedTuple):
    message: WireMessage
    data: bytes


class FrameEncryptor:
    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    def seal(self, topic: str, message: WireMessage, data: bytes = b"") -> list[bytes]:
        header = message.model_dump_json().encode()
        _check_size(header)
        plain = memoryview(b"".join((_LENGTH.pack(len(header)), header, data)))
        if len(plain) > MAX_MESSAGE_BYTES:
            raise TooLarge(f"A message to or from a node is limited to {MAX_MESSAGE_BYTES} bytes.")
        # The header holds a secret random id. Deriving from it lets lossy resends add up.
        transfer = hashlib.sha256(header).digest()[:16]
        starts = range(0, len(plain), PIECE_BYTES)
        frames = []
        for index, start in enumerate(starts):
            head, nonce = _HEAD.pack(VERSION, transfer, index, len(starts)), os.urandom(12)
            piece = plain[start : start + PIECE_BYTES]
            frames.append(head + nonce + self._cipher.encrypt(nonce, piece, head + topic.encode()))
        return frames


@dataclass
class _Transfer:
    pieces: dict[int, bytes] = field(default_factory=dict)
    touched: float = 0


class FrameDecryptor:
    """Opens one sender's frames, and joins them in whatever order they come."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)
        self._transfers: dict[tuple[str, bytes, int], _Transfer] = {}
        self.last_progress = float("-inf")
        """When a new piece of a long message last came, on the monotonic clock."""

    def open(self, topic: str, frame: bytes) -> Opened | None:
        """None for a frame that is not authentic, or does not yet complete a known message."""
        if not MIN_FRAME_BYTES <= len(frame) <= MAX_FRAME_BYTES:
            return None
        version, transfer, index, count = _HEAD.unpack_from(frame)
        if version != VERSION or not index < count <= MAX_PIECES:
            return None
        head, nonce = frame[: _HEAD.size], frame[_HEAD.size : _BODY_START]
        try:
            piece = self._cipher.decrypt(nonce, frame[_BODY_START:], head + topic.encode())
        except InvalidTag:
            return None
        plain = piece if count == 1 else self._join((topic, transfer, count), index, piece)
        return None if plain is None else _split(plain)

    def drop_stalled(self) -> None:
        oldest = time.monotonic() - STALL_SECONDS
        if self._transfers:
            self._transfers = {k: t for k, t in self._transfers.items() if t.touched > oldest}

    def _join(self, key: tuple[str, bytes, int], index: int, piece: bytes) -> bytes | None:
        transfer = self._transfers.setdefault(key, _Transfer())
        transfer.touched = time.monotonic()
        if index not in transfer.pieces:
            transfer.pieces[index] = piece
            self.last_progress = transfer.touched
        if len(transfer.pieces) == key[2]:
            del self._transfers[key]
            return b"".join(transfer.pieces[position] for position in range(key[2]))
        # Replayed pieces are authentic too, so unfinished transfers need a bound.
        while sum(len(each.pieces) for each in self._transfers.values()) > MAX_PIECES:
            del self._transfers[min(self._transfers, key=lambda k: self._transfers[k].touched)]
        return None


def _split(plain: bytes) -> Opened | None:
    end = _LENGTH.size + int.from_bytes(plain[: _LENGTH.size], "big")
    header = plain[_LENGTH.size : end]
    try:
        _check_size(header)
        return Opened(parse(header), plain[end:])
    except ValueError:
        log.debug("Ignored an authentic message that is malformed, too large or of an unknown type")
        return None


def _check_size(header: bytes) -> None:
    values = ValueCounter()
    if MAX_JSON_VALUES < len(header) <= MAX_HEADER_BYTES:
        values.feed(header)
    if len(header) > MAX_HEADER_BYTES or values.count > MAX_JSON_VALUES:
        raise TooLarge(
            f"The JSON of a message to or from a node is limited to {MAX_HEADER_BYTES:,} bytes "
            f"and {MAX_JSON_VALUES:,} values."
        )
