"""A node's two HTTPS requests. The code and the node's keys prove the hub, not its certificate."""

import asyncio
import http.client
import ssl
from contextlib import closing

from node_client.protocol import topics
from node_client.protocol.frames import MAX_FRAME_BYTES, FrameDecryptor, FrameEncryptor
from node_client.protocol.handshake import NodeSide, PairAnswer
from node_client.protocol.messages import Challenge, Removed, Welcome, WireModel
from node_client.state import Address, Pairing

TIMEOUT_SECONDS = 5


class Unreachable(Exception):
    pass


class PairingRefused(Exception):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class NodeRemoved(Exception):
    pass


class _Error(WireModel):
    type: str
    message: str


class _Refusal(WireModel):
    error: _Error


async def ask_to_pair(address: Address, side: NodeSide) -> Pairing:
    request = side.request.model_dump_json().encode()
    status, body = await _post(address, "/node/pair", request, "application/json")
    try:
        if status == 200:
            keys, welcome = side.finish(PairAnswer.model_validate_json(body))
            return Pairing(address=address, keys=keys, welcome=welcome)
        error = _Refusal.model_validate_json(body).error
    except ValueError:
        raise Unreachable(f"what answers at {address} is not the hub") from None
    raise PairingRefused(error.type, "".join(filter(str.isprintable, error.message[:400])))


async def ask_for_welcome(address: Address, pairing: Pairing) -> Pairing | None:
    """The pairing as it stands now, if its hub answers at this address. Raises NodeRemoved."""
    challenge = Challenge()
    [frame] = FrameEncryptor(pairing.keys.to_hub).seal(topics.WELCOME, challenge)
    path = f"/node/welcome/{pairing.welcome.node}"
    try:
        _, body = await _post(address, path, frame, "application/octet-stream")
    except (Unreachable, PairingRefused):
        return None
    opened = FrameDecryptor(pairing.keys.to_node).open(topics.WELCOME, body)
    if opened and isinstance(opened.message, Removed):
        raise NodeRemoved
    if opened and isinstance(opened.message, Welcome) and opened.message.id == challenge.id:
        return pairing.model_copy(update={"address": address, "welcome": opened.message})
    return None


async def _post(address: Address, path: str, body: bytes, mime: str) -> tuple[int, bytes]:
    def post() -> tuple[int, bytes]:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        hub = http.client.HTTPSConnection(*address, timeout=TIMEOUT_SECONDS, context=context)
        with closing(hub):
            hub.request("POST", path, body, {"Content-Type": mime})
            response = hub.getresponse()
            return response.status, response.read(MAX_FRAME_BYTES)

    try:
        return await asyncio.to_thread(post)
    except ssl.SSLError as error:
        if error.reason == "WRONG_VERSION_NUMBER":
            why = f"{address} does not speak HTTPS. The hub's HTTPS port is gateway.port + 1."
            raise PairingRefused("NOT_HTTPS", why) from None
        raise Unreachable(f"{address}: {error}") from None
    except (OSError, UnicodeError, http.client.HTTPException) as error:
        raise Unreachable(f"{address}: {error}") from None
