"""What `home_history` needs from Home Assistant's recorder. Times are Unix timestamps."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol


class Period(NamedTuple):
    start: float
    end: float


class Row(NamedTuple):
    """A state, which holds until the next row."""

    at: float
    state: str
    attributes: Mapping[str, Any]


class Reading(NamedTuple):
    """An hour of statistics, or one value for as long as it held."""

    start: float
    end: float
    mean: float
    low: float
    high: float
    is_hourly: bool = False


class Increase(NamedTuple):
    """What a meter counted."""

    start: float
    end: float
    amount: float


class Meter(NamedTuple):
    """One of those on the Energy dashboard."""

    id: str
    """An entity's, or that of a statistic which has no entity."""
    role: str
    """from_grid, to_grid, solar, from_battery, to_battery, home, gas, water or device."""
    name: str
    unit: str


class Records(Protocol):
    def period(self, since: str, until: str) -> Period:
        """Raises ToolError for a time that is unclear."""

    async def states(
        self, entity_id: str, period: Period, *, attributes: bool = False
    ) -> Sequence[Row]:
        """The oldest first. That is the state at the start, if the records go back so far."""

    async def hourly_readings(self, statistic_id: str, period: Period) -> Sequence[Reading]:
        """For the hours that start in the period."""

    async def hourly_increases(self, statistic_id: str, period: Period) -> Sequence[Increase]:
        """For the hours that start in the period."""

    async def meters(self) -> Sequence[Meter]: ...
