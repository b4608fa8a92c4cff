"""One measured number, with its target."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self):
        too_high = self.at_most is not None and self.value > self.at_most
        return not too_high and (self.at_least is None or self.value >= self.at_least)

    @property
    def row(self):
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        bounds = {"at most": self.at_most, "at least": self.at_least}
        target = ", ".join(
            f"{name} {bound:,g}" for name, bound in bounds.items() if bound is not None
        )
        return f"| {self.name} | {value} {self.unit} | {target}{'' if self.met else ' (missed)'} |"


async def median_ms(action, times, warm_up=3):
    samples = []
    for _ in range(warm_up + times):
        began = time.perf_counter()
        await action()
        samples.append((time.perf_counter() - began) * 1000)
    return statistics.median(samples[warm_up:])
