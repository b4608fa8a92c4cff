// Bytes and their spellings.

export const utf8 = (text) => new TextEncoder().encode(text);
export const fromUtf8 = (bytes) => new TextDecoder().decode(bytes);
export const randomBytes = (length) => crypto.getRandomValues(new Uint8Array(length));
export const toHex = (bytes) => [...bytes].map((b) => b.toString(16).padStart(2, "0")).join("");
export const newId = () => toHex(randomBytes(16));
export const toBase64 = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes)));
export const fromBase64 = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));

/** Joins strings, as UTF-8, and bytes. */
export function join(...parts) {
  const pieces = parts.map((part) => (typeof part === "string" ? utf8(part) : new Uint8Array(part)));
  const joined = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}
