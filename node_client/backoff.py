"""How long to wait before trying again."""

import random
from dataclasses import dataclass

_MOST_STEPS = 32  # Days of failures would overflow a float.


@dataclass(frozen=True)
class Backoff:
    """Pauses, in seconds, that grow from `first` to `longest`."""

    first: float
    longest: float
    factor: float = 2
    jitter: float = 0
    """The share of a pause that chance may take off, so that many do not return at once."""

    def pause(self, earlier_failures: int) -> float:
        grown = self.first * self.factor ** min(earlier_failures, _MOST_STEPS)
        return min(grown, self.longest) * random.uniform(1 - self.jitter, 1)
