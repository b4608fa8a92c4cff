"""Sizing up JSON from outside before it is parsed."""

MAX_JSON_VALUES = 100_000


class ValueCounter:
    """Counts the values in JSON that comes in pieces. Each costs far more than its few bytes."""

    def __init__(self) -> None:
        self.count = 0
        self._in_string = False
        self._carried = b""

    def feed(self, piece: bytes) -> None:
        piece = (self._carried + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._carried = b"\\" if piece.endswith(b"\\") else b""
        parts = piece.split(b'"')
        outside = b"".join(parts[self._in_string :: 2])
        self.count += sum(map(outside.count, (b",", b"[", b"{")))
        self._in_string ^= len(parts) % 2 == 0
