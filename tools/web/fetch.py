"""The `fetch` tool."""

from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from tools.caller import Call
from tools.contract import Params, Refused, Result, ToolError, tool
from tools.short_form import Argument, ShortForm
from tools.web.addresses import AddressRule
from tools.web.cache import Cache
from tools.web.document import Document, Mode
from tools.web.http import OverLimit, Reply, guarded_request
from tools.web.paging import UNTRUSTED, part_of
from tools.web.settings import CurrentSettings, WebSettings

_ACCEPT = "text/html,application/xhtml+xml,text/markdown,*/*;q=0.8"
_LIMIT_SETTINGS = {
    "timeout": "timeoutSeconds",
    "too_large": "maxResponseBytes",
    "redirects": "maxRedirects",
}


class FetchArgs(Params):
    url: str = Field(max_length=8000)
    extract_mode: Literal["markdown", "text", "full"] = Field(
        "markdown", description="full: the whole page."
    )
    offset: int = Field(0, ge=0)
    max_chars: SkipJsonSchema[int | None] = Field(None, ge=1)


@tool(group="web", aliases=("web_fetch",))
async def fetch(
    args: FetchArgs, call: Call, settings: CurrentSettings, recent: Cache[Document]
) -> Result:
    """Read a web page's main content, or a PDF or JSON, without running its scripts."""
    web = settings()
    if not web.fetch.enabled:
        raise Refused("Fetching is switched off by tools.web.fetch.enabled.")
    # Only later parts come from the store: a first part is always fresh, and the rest match it.
    key = (call.session, args.url, args.extract_mode, web.allow_hosts)
    document = recent.get(key, web.fetch.cache_ttl_minutes) if args.offset else None
    if document is None:
        document = await _download(args.url, args.extract_mode, web)
    limit = min(args.max_chars or web.fetch.max_chars, web.fetch.max_chars)
    part = part_of(document.text, args.offset, limit, "fetch again")
    if part.next_offset:
        recent.put(key, document)
    title = f"Title: {document.title}" if document.title else ""
    head = "\n".join(filter(None, [UNTRUSTED, title, f"URL: {document.url}"]))
    note = f"[{document.note}]" if document.note else ""
    return Result(
        text="\n\n".join(filter(None, [head, part.text, note])),
        details={
            "url": document.url,
            "title": document.title,
            "length": len(document.text),
            "nextOffset": part.next_offset,
        },
    )


async def _download(url: str, mode: Mode, web: WebSettings) -> Document:
    limits = web.fetch
    agent = {"User-Agent": limits.user_agent} if limits.user_agent else {}
    try:
        reply = await guarded_request(
            "GET",
            url,
            AddressRule(web.allow_hosts),
            headers={"Accept": _ACCEPT, **agent},
            timeout=limits.timeout_seconds,
            max_bytes=limits.max_response_bytes,
            max_redirects=limits.max_redirects,
        )
    except OverLimit as error:
        setting = f"tools.web.fetch.{_LIMIT_SETTINGS[error.code]}"
        raise ToolError(f"{error} The limit is {setting}.", error.code) from None
    if reply.status >= 300:
        raise ToolError(
            f"{reply.url[:300]} answered HTTP {reply.status}. {_advice(reply)}{_said(reply)}"
        )
    from tools.web.extraction_process import read_apart

    return await read_apart(reply, mode)


def _said(reply: Reply) -> str:
    """An API explains its error in the body; an HTML error page is mostly markup."""
    if "html" in reply.headers.get("content-type", "") or not reply.body.strip():
        return ""
    return f"\n{UNTRUSTED}\n{reply.body[:1200].decode(errors='replace')[:300]}"


def _advice(reply: Reply) -> str:
    if reply.status < 400:
        return "Its redirect was not followed; see tools.web.fetch.maxRedirects."
    if reply.status in (401, 403):
        return "It wants a login or turns programs away; try the browser tool."
    if reply.status == 429 or reply.status >= 500:
        return "Try again later."
    return "Check the address, or search for the page."


fetch.shorten(
    ShortForm(
        "Read a web page.",
        {"url": Argument()},
        cues=["@url"],
        hints=["website|web page|site|article|link|网页|网站|文章|链接"],
    )
)
