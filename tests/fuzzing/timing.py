"""Tells whether work grows faster than its input, without ever running it for long."""

import signal
import time

_SIZES = (5000, 20_000)
_NOTICEABLE = 0.0005
_PATIENCE = 0.25
# Four times the input takes four times as long if the work is linear, and 16 if it is quadratic.
_TOO_STEEP = 9


class _TooSlow(BaseException):
    pass


def _give_up(*_):
    raise _TooSlow


def cpu_seconds(work, text, patience=_PATIENCE):
    """Infinite if it is given up. A regular expression, too, can be ended by a signal."""
    signal.signal(signal.SIGVTALRM, _give_up)
    began = time.thread_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, patience)
        try:
            work(text)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _TooSlow:
        return float("inf")
    return time.thread_time() - began


def is_superlinear(work, start, piece, end, sizes=_SIZES, patience=_PATIENCE):
    """It is measured twice, since a busy machine can slow down one run."""
    return all(_is_steep(work, start, piece, end, sizes, patience) for _ in range(2))


def _is_steep(work, start, piece, end, sizes, patience):
    before = None
    for size in sizes:
        text = start + piece * max(size // len(piece), 1) + end
        took = cpu_seconds(work, text, patience)
        if took == float("inf"):
            return True
        if took < _NOTICEABLE or (before and took < before * _TOO_STEEP):
            return False
        before = took
    return True
