"""Where an Android phone is, through Termux:API."""

import time
from typing import Any, Literal

from pydantic import Field

from node_client.capabilities import termux
from node_client.capabilities.contract import (
    Capability,
    Command,
    DeviceContext,
    NodeError,
    Params,
    Reply,
    timestamp,
)
from node_client.capabilities.host import System

PRECISE_METERS = 100


class LocationParams(Params):
    timeout_ms: int = Field(10_000, gt=0, le=120_000)
    max_age_ms: int = Field(0, ge=0)
    desired_accuracy: Literal["coarse", "balanced", "precise"] = "balanced"


class Location(Capability):
    name = "location"

    def __init__(self, system: System) -> None:
        self._system = system

    def commands(self) -> dict[str, Command]:
        return {"location.get": Command.of(self.get)}

    def unavailable(self) -> NodeError | None:
        if self._system == "android":
            return termux.missing("termux-location", "LOCATION")
        return NodeError("LOCATION_UNAVAILABLE", "A computer has no location. Ask a phone.")

    async def get(self, args: LocationParams) -> Reply:
        provider = "gps" if args.desired_accuracy == "precise" else "network"
        fix = await self._recent(provider, args) or await self._ask(provider, "once", args)
        if not fix:
            raise NodeError(
                "LOCATION_UNAVAILABLE", "Android gave no position. Is Location switched on?"
            )
        return Reply(
            {
                "lat": fix["latitude"],
                "lon": fix["longitude"],
                "accuracyMeters": fix["accuracy"],
                "altitudeMeters": fix.get("altitude"),
                "speedMps": fix.get("speed"),
                "headingDeg": fix.get("bearing"),
                "timestamp": timestamp(time.time() - fix["elapsedMs"] / 1000),
                "isPrecise": fix["accuracy"] <= PRECISE_METERS,
                "source": fix["provider"],
            }
        )

    async def _recent(self, provider: str, args: LocationParams) -> Any:
        if not args.max_age_ms:
            return None
        try:
            fix = await self._ask(provider, "last", args)
        except NodeError as error:
            if error.code == "LOCATION_UNAVAILABLE":  # Android remembers none.
                return None
            raise
        return fix if fix and fix["elapsedMs"] <= args.max_age_ms else None

    async def _ask(self, provider: str, request: str, args: LocationParams) -> Any:
        late = NodeError(
            "LOCATION_TIMEOUT",
            f"No {provider} position came within {args.timeout_ms} ms. Check that Location is on, "
            "raise 'timeoutMs', or try another 'desiredAccuracy'.",
        )
        argv = ("termux-location", "-p", provider, "-r", request)
        return await termux.call("LOCATION", *argv, timeout=args.timeout_ms / 1000, late=late)


def create(device: DeviceContext) -> Capability:
    return Location(device.system)
