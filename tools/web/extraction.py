"""Turns a downloaded body into text. It blocks and imports heavily, so it has its own process."""

import io
import json
import re
import time
import warnings

from tools.contract import ToolError
from tools.web.document import Document, Mode
from tools.web.http import Reply

MAX_TEXT_CHARS = 2_000_000
PDF_SECONDS = 20
_TEXT_TYPES = ("json", "xml", "javascript", "yaml", "toml", "csv")


def read_document(reply: Reply, mode: Mode) -> Document:
    document = _by_type(reply, mode)
    if len(document.text) <= MAX_TEXT_CHARS:
        return document
    note = f"Only the first {MAX_TEXT_CHARS:,} characters can be read."
    return Document(document.url, document.text[:MAX_TEXT_CHARS], document.title, note)


def _by_type(reply: Reply, mode: Mode) -> Document:
    from w3lib.encoding import html_to_unicode

    header = reply.headers.get("content-type", "")
    mime = header.partition(";")[0].strip().lower()
    if mime == "application/pdf" or reply.body.startswith(b"%PDF-"):
        return _pdf(reply)
    untyped = mime in ("", "application/octet-stream") and b"\0" not in reply.body[:4096]
    if not (untyped or mime.startswith("text/") or mime.endswith(_TEXT_TYPES)):
        raise ToolError(
            f"This is {mime or 'binary data'} ({len(reply.body):,} bytes), not a page or a "
            "document. The browser tool can show or download it."
        )
    _, text = html_to_unicode(header.replace('"', ""), reply.body)
    text = text.replace("\r\n", "\n")
    if not text.strip():
        return Document(reply.url, "", note="The page is empty.")
    if "html" in mime or (untyped and text.lstrip().startswith("<")):
        # trafilatura's own downloader, which is never used, warns as it is imported.
        warnings.filterwarnings("ignore", "SOCKS support in urllib3")
        from tools.web.articles import read_html

        return read_html(reply.url, text, mode)
    return Document(reply.url, _readable_json(text) if mime.endswith("json") else text)


def _readable_json(text: str) -> str:
    """Shows escaped characters as themselves, and leaves numbers exactly as they were sent."""

    def unescape(string: re.Match[str]) -> str:
        plain = json.dumps(json.loads(string[0]), ensure_ascii=False)
        return plain.encode(errors="backslashreplace").decode()

    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    return re.sub(r'"(?:[^"\\]++|\\.)*+"', unescape, text) if "\\u" in text else text


def _pdf(reply: Reply) -> Document:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    deadline = time.monotonic() + PDF_SECONDS
    pages: list[str] = []
    try:
        reader = PdfReader(io.BytesIO(reply.body))
        title = str(reader.metadata.title or "") if reader.metadata else ""
        total = len(reader.pages)
        while len(pages) < total and time.monotonic() < deadline:
            pages.append(reader.pages[len(pages)].extract_text().strip())
    except FileNotDecryptedError:
        raise ToolError("This PDF is locked with a password. Ask for an unlocked copy.") from None
    except Exception as error:  # A damaged file makes pypdf raise errors of any class.
        raise ToolError(f"This PDF is damaged ({error}). Look for another copy.") from None
    if not any(pages):
        return Document(reply.url, "", title, "This PDF holds no text; it is probably a scan.")
    text = "\n\n".join(f"[Page {number}]\n{page}" for number, page in enumerate(pages, 1))
    note = f"Only {len(pages)} of {total} pages could be read in time." * (len(pages) < total)
    return Document(reply.url, text.encode(errors="replace").decode(), title, note)
