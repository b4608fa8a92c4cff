"""An invitation to pair, as the terminal shows it."""

import io
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit


def invitation_text(invitation: Mapping[str, Any]) -> str:
    import segno

    url, direct, code = invitation["url"], invitation["directUrl"], invitation["code"]
    qr = io.StringIO()
    segno.make(url, error="l", micro=False).terminal(qr, compact=True, border=2)
    lines = ["To pair a phone, scan this:", qr.getvalue().rstrip("\n"), f"  {url}"]
    if direct != url:
        lines.append(f"  If that does not open: {direct}")
    if fingerprint := invitation["fingerprint"]:
        lines += ["  The phone will ask you to trust this certificate (SHA-256):"]
        lines += [f"    {fingerprint[:47]}", f"    {fingerprint[48:]}"]
    address = urlsplit(direct).netloc
    where = "" if invitation["mdns"] else f" --hub {address}"
    lines += ["", "To pair a computer, run there:", f"  nodehub-node join {code}{where}"]
    if install := invitation.get("install"):
        lines += ["Or, where only uv is installed:", f"  {install}"]
    lines += ["", "The QR and the code are one invitation: it works once, for 10 minutes."]
    lines += ["For each further device, `nodehub pair` makes another."]
    if address.startswith("127."):
        lines.append("Only this machine can reach the hub. Check gateway.bind and its network.")
    return "\n".join(lines)
