"""The hub's log, with secrets masked."""

import logging
from collections.abc import Callable

_LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "error": logging.ERROR,
}
_OWN = ("hub", "tools", "node_client")


class _Masking(logging.Formatter):
    def __init__(self, mask: Callable[[str], str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._mask = mask

    def format(self, record: logging.LogRecord) -> str:
        return self._mask(super().format(record))


def start_logging(mask: Callable[[str], str]) -> None:
    """Libraries log only warnings: below that they print addresses that hold tokens."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking(mask))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)


def set_level(level: str) -> None:
    for name in _OWN:
        logging.getLogger(name).setLevel(_LEVELS[level])
