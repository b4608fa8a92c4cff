"""Finding a hub and pairing with it, whichever side made the code."""

import asyncio
import hashlib
import logging
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from node_client.addresses import lan_addresses
from node_client.discovery_process import scouting
from node_client.pairing_http import PairingRefused, Unreachable, ask_for_welcome, ask_to_pair
from node_client.protocol.codes import LIFETIME_SECONDS, new_code, secret_of
from node_client.protocol.handshake import NodeSide
from node_client.protocol.messages import Kind
from node_client.protocol.names import MAX_NAME_LENGTH
from node_client.state import Address, CannotServe, Pairing, State

log = logging.getLogger(__name__)

POLL_SECONDS = 2.0
BROWSE_SECONDS = 8.0
"""How long hubs get to answer over mDNS before their silence counts."""


def code_digest(code: str) -> str:
    return hashlib.sha256(b"nodehub/1/used" + secret_of(code)).hexdigest()


async def join(state: State, kind: Kind, code: str) -> Pairing:
    """Pairs with a code from the hub. It waits for a hub that is not up yet."""
    side, began, told = NodeSide(code, kind, _name(state, kind)), time.monotonic(), False
    async with _hubs(state) as hubs:
        while (waited := time.monotonic() - began) < LIFETIME_SECONDS:
            pairing, errors = await _try_all(hubs(), side)
            if pairing:
                return pairing.model_copy(update={"code_digest": code_digest(code)})
            heard_all = state.hub is not None or waited > BROWSE_SECONDS
            refusals = [error for error in errors if isinstance(error, PairingRefused)]
            if refusals and heard_all:
                raise CannotServe(str(min(refusals, key=lambda r: r.kind == "CODE_UNKNOWN")))
            if heard_all and not told:
                told = True
                log.warning("%s Still trying.", _no_hub(errors))
            await asyncio.sleep(POLL_SECONDS if errors else 0.1)
    raise CannotServe("No hub answered before the code expired. Get a new one: nodehub pair")


async def offer(state: State, kind: Kind) -> Pairing:
    """Shows codes of this node's own until the owner types one into a hub."""
    name = _name(state, kind)
    while True:
        code, began, told = new_code(), time.monotonic(), False
        side = NodeSide(code, kind, name)
        minutes = LIFETIME_SECONDS // 60
        log.info("Not paired. Within %d minutes, run on the hub: nodehub pair %s", minutes, code)
        async with _hubs(state, announce=name) as hubs:
            while (waited := time.monotonic() - began) < LIFETIME_SECONDS:
                pairing, errors = await _try_all(hubs(), side)
                if pairing:
                    return pairing
                kinds = {error.kind: error for error in errors if isinstance(error, PairingRefused)}
                if "CODE_UNKNOWN" not in kinds and waited > BROWSE_SECONDS and not told:
                    told = True
                    log.warning("%s", next(iter(kinds.values()), None) or _no_hub(errors))
                await asyncio.sleep(POLL_SECONDS if errors else 0.1)


async def find_again(state: State, pairing: Pairing) -> Pairing | None:
    """Asks the hub where its broker is now: at its known address, then wherever mDNS finds it."""
    if fresh := await ask_for_welcome(state.hub or pairing.address, pairing):
        return fresh
    if state.hub is None and lan_addresses():
        async with _hubs(state, only=pairing.welcome.hub) as hubs:
            for _ in range(int(BROWSE_SECONDS)):
                await asyncio.sleep(1)
                for address in hubs():
                    if fresh := await ask_for_welcome(address, pairing):
                        return fresh
    return None


async def _try_all(hubs: list[Address], side: NodeSide) -> tuple[Pairing | None, list[Exception]]:
    errors: list[Exception] = []
    for address in hubs:
        try:
            return await ask_to_pair(address, side), []
        except (PairingRefused, Unreachable) as error:
            errors.append(error)
    return None, errors


@asynccontextmanager
async def _hubs(
    state: State, *, announce: str | None = None, only: str | None = None
) -> AsyncIterator[Callable[[], list[Address]]]:
    if (given := state.hub) is not None:
        yield lambda: [given]
        return
    if not lan_addresses():
        log.warning("Waiting for a network. For a hub on this machine, add --hub localhost.")
    while not (addresses := lan_addresses()):  # noqa: ASYNC110 - nothing signals a new address
        await asyncio.sleep(POLL_SECONDS)
    async with scouting(addresses, announce) as seen:
        yield lambda: [Address(each.host, each.port) for each in seen if only in (None, each.hub)]


def _no_hub(errors: list[Exception]) -> str:
    if errors:
        return f"The hub cannot be reached ({errors[0]}). Is it running, with gateway.bind 'lan'?"
    return "No hub has answered on this network. If mDNS is blocked here, add --hub HOST:PORT."


def _name(state: State, kind: Kind) -> str:
    host = socket.gethostname().partition(".")[0] or "computer"
    return state.name or (f"{host} worker" if kind == "worker" else host)[:MAX_NAME_LENGTH]
