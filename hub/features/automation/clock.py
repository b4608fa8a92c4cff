"""Noticing that the system's clock was set. A small computer often boots with a wrong one."""

import time
from typing import Literal

LEAP = 300
"""A smaller correction changes no plan, so that it cannot make a job run twice."""
SETTLE_SECONDS = 300
"""How long a time server is given to put a wrong clock right."""
IMPLAUSIBLY_LATE = 30 * 86400
"""Work this overdue more likely shows a wrong clock, so it waits for the clock to settle."""
LONGEST_SLEEP = 20
"""Sleep does not count the time that a laptop is suspended, or a clock being set."""

Leap = Literal["forward", "back"]


class ClockWatch:
    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()
        self._set_at = time.monotonic()

    def leap(self) -> Leap | None:
        """Since the last look. Waking from suspend also counts as a leap forward."""
        before, self._offset = self._offset, time.time() - time.monotonic()
        if abs(self._offset - before) <= LEAP:
            return None
        self._set_at = time.monotonic()
        return "forward" if self._offset > before else "back"

    @property
    def is_settled(self) -> bool:
        return time.monotonic() - self._set_at > SETTLE_SECONDS
