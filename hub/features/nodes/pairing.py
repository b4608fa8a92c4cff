"""The hub's side of pairing: open codes, and the answer to a node that proves one."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from hub.core.api.responses import ApiError
from hub.core.store.database import Database
from hub.features.nodes.registry import Registry
from node_client.protocol import topics
from node_client.protocol.codes import LIFETIME_SECONDS, new_code, parse_code
from node_client.protocol.handshake import PairAnswer, PairRequest, answer_request
from node_client.protocol.messages import Challenge, Welcome
from node_client.protocol.names import clean_name
from tools.events import NodeEvent, Topics

MAX_WRONG_PER_MINUTE = 10
MAX_ADDRESSES = 1000
"""Anyone on the network can add to the table of wrong tries, so it is capped."""
MAX_CODES = 50
"""A request is tried against each stored code, so only the newest are kept."""
KEEP_SPENT_SECONDS = 86400
_NEW_CODE = "Get a new one with `nodehub pair`."

Greeter = Callable[[str, str, str, str], Welcome]
"""Makes a welcome from a node's id, name, kind and secret."""


@dataclass(frozen=True)
class Invitation:
    id: str
    """Names the invitation in URLs, where the code must not appear."""
    code: str
    expires: float


class Pairing:
    def __init__(self, db: Database, registry: Registry, events: Topics, greet: Greeter) -> None:
        self._db = db
        self._registry = registry
        self._events = events
        self._greet = greet
        self._wrong: dict[str, dict[bytes, float]] = {}

    def invite(self, typed: str | None = None, made_by: str = "") -> Invitation:
        """Opens a new code, or one that a node shows. Raises ApiError."""
        try:
            code = new_code() if typed is None else parse_code(typed)
        except ValueError as error:
            raise ApiError(400, "BAD_CODE", str(error)) from None
        if self._db.one("SELECT 1 FROM node_codes WHERE code = ? AND node NOTNULL", code):
            raise ApiError(409, "CODE_USED", "That code has already paired a node.")
        # A code that is typed again keeps its id, or whoever follows it would hear that it expired.
        earlier = self._db.one("SELECT id FROM node_codes WHERE code = ?", code)
        invitation_id = earlier["id"] if earlier else secrets.token_hex(8)
        invitation = Invitation(invitation_id, code, time.time() + LIFETIME_SECONDS)
        with self._db.transaction():
            self._db.execute(
                "INSERT OR REPLACE INTO node_codes (code, id, expires, made_by)"
                " VALUES (?, ?, ?, ?)",
                *(code, invitation.id, invitation.expires, made_by),
            )
            self._db.execute(
                "DELETE FROM node_codes WHERE expires < ? OR code IN (SELECT code FROM node_codes"
                " ORDER BY node NOTNULL OR expires < ?, expires DESC LIMIT -1 OFFSET ?)",
                *(time.time() - KEEP_SPENT_SECONDS, time.time(), MAX_CODES),
            )
        return invitation

    def revoke_codes(self, made_by: str) -> None:
        self._db.execute("DELETE FROM node_codes WHERE made_by = ? AND node ISNULL", made_by)

    def outcome(self, invitation_id: str) -> tuple[str, str | None]:
        """waiting, expired, or paired together with the node's id."""
        row = self._db.one("SELECT node, expires FROM node_codes WHERE id = ?", invitation_id)
        if row and row["node"]:
            return "paired", row["node"]
        return "waiting" if row and _is_live(row["expires"]) else "expired", None

    def answer(self, request: PairRequest, address: str) -> PairAnswer:
        """Raises ApiError."""
        wrong = self._wrong_tries(address)
        attempt = request.mac[:32]
        # A node that shows its own code repeats one request until the owner types the code.
        if len(wrong) >= MAX_WRONG_PER_MINUTE and attempt not in wrong:
            raise ApiError(429, "RATE_LIMITED", "Too many wrong codes. Wait a minute.")
        try:
            return self._answer(request)
        except ApiError:
            wrong[attempt] = time.monotonic()
            raise

    def welcome_again(self, node_id: str, frame: bytes) -> bytes | None:
        """A fresh welcome for a paired node that has lost its broker, or word of its removal."""
        if (peer := self._registry.get(node_id)) is None:
            return self._registry.farewell(node_id)
        opened = peer.opener.open(topics.WELCOME, frame)
        if opened is None or not isinstance(opened.message, Challenge):
            return None
        welcome = self._greet(peer.id, peer.name, peer.kind, peer.secret)
        answer = welcome.model_copy(update={"id": opened.message.id})
        return peer.sealer.seal(topics.WELCOME, answer)[0]

    def _answer(self, request: PairRequest) -> PairAnswer:
        rows = self._db.all("SELECT * FROM node_codes ORDER BY expires DESC")
        row = next((row for row in rows if request.proves(row["code"])), None)
        if row is None:
            raise ApiError(
                403, "CODE_UNKNOWN", f"The hub does not know that code. Check it. {_NEW_CODE}"
            )
        if row["node"]:
            if row["node_key"] == request.key and self._registry.get(row["node"]):
                return PairAnswer.model_validate_json(row["answer"])
            raise ApiError(403, "CODE_USED", f"That code has been used. {_NEW_CODE}")
        if not _is_live(row["expires"]):
            raise ApiError(403, "CODE_EXPIRED", f"That code has expired. {_NEW_CODE}")
        try:
            return self._admit(row["code"], request)
        except ValueError as error:
            raise ApiError(400, "BAD_REQUEST", str(error)) from None

    def _admit(self, code: str, request: PairRequest) -> PairAnswer:
        node_id, secret = secrets.token_hex(6), secrets.token_urlsafe(24)
        wanted = clean_name(request.name)
        name = self._registry.free_name(wanted)
        namesake = self._registry.namesake(wanted, request.kind)
        welcome = self._greet(node_id, name, request.kind, secret)
        keys, answer = answer_request(code, request, welcome)
        with self._db.transaction():
            self._registry.store(node_id, name, request.kind, keys, secret, namesake)
            self._db.execute(
                "UPDATE node_codes SET node = ?, node_key = ?, answer = ? WHERE code = ?",
                *(node_id, request.key, answer.model_dump_json(), code),
            )
        self._registry.load(node_id)
        self._events.publish(NodeEvent(node_id, name, "paired", {"kind": request.kind}))
        return answer

    def _wrong_tries(self, address: str) -> dict[bytes, float]:
        oldest = time.monotonic() - 60
        recent = {mac: at for mac, at in self._wrong.pop(address, {}).items() if at > oldest}
        self._wrong[address] = recent
        if len(self._wrong) > MAX_ADDRESSES:
            del self._wrong[next(iter(self._wrong))]
        return recent


def _is_live(expires: float) -> bool:
    """A code that would last much longer than it should was made while the clock was ahead."""
    return 0 < expires - time.time() < 2 * LIFETIME_SECONDS
