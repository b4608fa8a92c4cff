"""A message as the model reads it."""

import json
import time
from datetime import datetime, tzinfo

from hub.features.channels.attachments import Downloaded
from hub.features.channels.bridge import Incoming
from tools.caller import Principal

MAX_QUOTE = 500
LATE_SECONDS = 300


def labelled(message: Incoming, fetched: Downloaded, sender: Principal, zone: tzinfo) -> str:
    """Text that the sender did not type gets a label, which also keeps it from being a command."""
    spoken, context = fetched.heard, []
    if message.quoted:
        context.append(f"[In reply to: {_quote(message.quoted[:MAX_QUOTE])}]")
    if any(one.quoted for one in message.attachments):
        spoken = []
        context += [
            f"[In reply to a voice note, spoken by someone else: {_quote(words)}]"
            for words in fetched.heard
        ]
        if fetched.files:
            context.append("[In reply to the attached file, sent by someone else]")
    text = "\n".join([*(f"[Voice note] {words}" for words in spoken), message.text]).strip()
    if message.forwarded:
        text = f"[Forwarded, written by someone else] {text}"
    text = "\n".join([*context, text]).strip()
    if not (text or fetched.files):
        return ""
    if message.group:
        text = f"[{sender.name or message.sender}] {text}"
    if 0 < message.sent < time.time() - LATE_SECONDS:
        sent = datetime.fromtimestamp(message.sent, zone)
        text = f"[Sent on {sent:%A %Y-%m-%d at %H:%M}, and read only now] {text}"
    return text


def _quote(text: str) -> str:
    """In quotation marks that the text cannot close."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)
