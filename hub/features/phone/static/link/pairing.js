// Trades a pairing code for keys that scripts can use but never read.

import { fromBase64, join, toBase64, utf8 } from "./bytes.js";
import { FrameDecryptor } from "./frames.js";

const CURVE = { name: "ECDH", namedCurve: "P-256" };
const HMAC = { name: "HMAC", hash: "SHA-256", length: 256 };
const AES = { name: "AES-GCM", length: 256 };

export class PairingError extends Error {
  constructor(code, message = code) {
    super(message);
    this.code = code;
  }
}

/** A code as people type it, reduced to its 16 characters. */
function secretOf(code) {
  const plain = code.normalize("NFKC").toUpperCase().replace(/[\s\p{Pd}\u2212]/gu, "");
  const secret = plain.replace(/O/g, "0").replace(/[IL]/g, "1");
  if (!/^[0-9A-HJKMNP-TV-Z]{16}$/.test(secret)) throw new PairingError("CODE_MALFORMED");
  return utf8(secret);
}

async function derive(material, salt, info, algorithm, uses) {
  const base = await crypto.subtle.importKey("raw", material, "HKDF", false, ["deriveKey"]);
  const hkdf = { name: "HKDF", hash: "SHA-256", salt, info };
  return crypto.subtle.deriveKey(hkdf, base, algorithm, false, uses);
}

async function post(request) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" } };
  const answer = await fetch("/node/pair", { ...options, body: JSON.stringify(request) })
    .then((response) => response.json())
    .catch(() => ({ error: { type: "UNREACHABLE" } }));
  if (answer.error) throw new PairingError(answer.error.type, answer.error.message);
  return answer;
}

// Kept between tries: if an answer was lost, only the same key can have it again.
let keyPair;

export async function pair(code, name) {
  const secret = secretOf(code);
  keyPair ??= await crypto.subtle.generateKey(CURVE, false, ["deriveBits"]);
  const nodeKey = await crypto.subtle.exportKey("raw", keyPair.publicKey);
  const macKey = await derive(secret, utf8(""), utf8("nodehub/1/pair"), HMAC, ["sign", "verify"]);
  const mac = await crypto.subtle.sign(HMAC, macKey, join("nodehub/1/node", nodeKey, "phone\n", name));
  const answer = await post({ v: 1, key: toBase64(nodeKey), kind: "phone", name, mac: toBase64(mac) });

  const hubKey = fromBase64(answer.key);
  const signed = join("nodehub/1/hub", nodeKey, hubKey);
  if (!(await crypto.subtle.verify(HMAC, macKey, fromBase64(answer.mac), signed))) {
    throw new PairingError("NOT_THE_HUB");
  }
  const hubPublic = await crypto.subtle.importKey("raw", hubKey, CURVE, false, []);
  const exchange = { name: "ECDH", public: hubPublic };
  const shared = await crypto.subtle.deriveBits(exchange, keyPair.privateKey, 256);
  const keyFor = (label, use) => derive(shared, secret, join(label, nodeKey, hubKey), AES, [use]);
  const toNode = await keyFor("nodehub/1/to-node", "decrypt");
  const toHub = await keyFor("nodehub/1/to-hub", "encrypt");
  const welcome = await new FrameDecryptor(toNode).open("pair", fromBase64(answer.sealed));
  if (welcome?.type !== "welcome") throw new PairingError("NOT_THE_HUB");
  keyPair = undefined;
  const { hub, hubName, node, token } = welcome;
  return { hub, hubName, node, name: welcome.name, token, toNode, toHub };
}
