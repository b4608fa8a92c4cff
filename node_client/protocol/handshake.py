"""The pairing exchange: P-256 ECDH, with both sides proved by the code."""

import base64
import hmac
from typing import Annotated, Literal

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from pydantic import BeforeValidator, Field, PlainSerializer

from node_client.protocol import topics
from node_client.protocol.codes import secret_of
from node_client.protocol.frames import FrameDecryptor, FrameEncryptor
from node_client.protocol.messages import Kind, Welcome, WireModel, Word

Base64 = Annotated[
    bytes,
    BeforeValidator(lambda v: base64.b64decode(v, validate=True) if isinstance(v, str) else v),
    PlainSerializer(lambda v: base64.b64encode(v).decode()),
]
PublicKey = Annotated[Base64, Field(min_length=65, max_length=65)]


class Keys(WireModel):
    to_node: Base64 = Field(repr=False)
    to_hub: Base64 = Field(repr=False)


class PairRequest(WireModel):
    v: Literal[1]
    key: PublicKey
    kind: Kind
    name: Word
    mac: Base64

    def proves(self, code: str) -> bool:
        return hmac.compare_digest(self.mac, _node_mac(code, self.key, self.kind, self.name))


class PairAnswer(WireModel):
    v: Literal[1]
    key: PublicKey
    mac: Base64
    sealed: Base64


class NodeSide:
    def __init__(self, code: str, kind: Kind, name: str) -> None:
        self._code = code
        self._private, key = _key_pair()
        mac = _node_mac(code, key, kind, name)
        self.request = PairRequest(v=1, key=key, kind=kind, name=name, mac=mac)

    def finish(self, answer: PairAnswer) -> tuple[Keys, Welcome]:
        """Raises ValueError unless the answer comes from someone who knows the code."""
        both = self.request.key + answer.key
        if not hmac.compare_digest(answer.mac, _mac(self._code, b"nodehub/1/hub" + both)):
            raise ValueError("The answer does not prove the code.")
        keys = _agree(self._private, answer.key, self._code, both)
        opened = FrameDecryptor(keys.to_node).open(topics.PAIR, answer.sealed)
        if opened is None or not isinstance(opened.message, Welcome):
            raise ValueError("The answer was altered on its way.")
        return keys, opened.message


def answer_request(code: str, request: PairRequest, welcome: Welcome) -> tuple[Keys, PairAnswer]:
    """The hub's side. Raises ValueError for a key that is not on the curve."""
    private, key = _key_pair()
    both = request.key + key
    keys = _agree(private, request.key, code, both)
    [sealed] = FrameEncryptor(keys.to_node).seal(topics.PAIR, welcome)
    return keys, PairAnswer(v=1, key=key, mac=_mac(code, b"nodehub/1/hub" + both), sealed=sealed)


def _key_pair() -> tuple[ec.EllipticCurvePrivateKey, bytes]:
    private = ec.generate_private_key(ec.SECP256R1())
    point = private.public_key().public_numbers()
    return private, b"\x04" + point.x.to_bytes(32) + point.y.to_bytes(32)


def _agree(private: ec.EllipticCurvePrivateKey, other: bytes, code: str, both: bytes) -> Keys:
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), other)
    shared, salt = private.exchange(ec.ECDH(), public), secret_of(code)
    return Keys(
        to_node=_hkdf(shared, salt, b"nodehub/1/to-node" + both),
        to_hub=_hkdf(shared, salt, b"nodehub/1/to-hub" + both),
    )


def _node_mac(code: str, key: bytes, kind: str, name: str) -> bytes:
    return _mac(code, b"nodehub/1/node" + key + f"{kind}\n{name}".encode())


def _mac(code: str, data: bytes) -> bytes:
    return hmac.digest(_hkdf(secret_of(code), b"", b"nodehub/1/pair"), data, "sha256")


def _hkdf(material: bytes, salt: bytes, info: bytes) -> bytes:
    return HKDF(SHA256(), 32, salt, info).derive(material)
