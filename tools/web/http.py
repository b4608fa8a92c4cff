"""One HTTP request under the private-address rule, with limits on size, time and redirects."""

from __future__ import annotations

import asyncio
import ssl
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from tools.contract import ToolError
from tools.web.addresses import AddressRule, proxy_for, web_url

if TYPE_CHECKING:
    import httpx

USER_AGENT = "Mozilla/5.0 (compatible; nodehub)"
# Short, so that a host's next address is tried while there is still time.
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Reply:
    url: str
    """Where the last redirect led."""
    status: int
    headers: Mapping[str, str]
    body: bytes


class OverLimit(ToolError):
    """Its code is "timeout", "too_large" or "redirects", so a caller can name its own setting."""


class BrokenOff(ToolError):
    """The server was reached, and gave no whole answer."""


@cache
def _prepare() -> ssl.SSLContext:
    """Runs in a thread: the imports and the certificate store take a while to load."""
    import httpcore  # noqa: F401
    import httpx

    return httpx.create_ssl_context()


async def guarded_request(
    method: str,
    url: str,
    rule: AddressRule,
    *,
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    timeout: float = 30,
    max_bytes: int = 1_000_000,
    max_redirects: int = 0,
) -> Reply:
    """Returns a reply of any status. Raises Refused for a private address, else ToolError.

    Only a GET follows redirects, and only with `max_redirects`; `headers` go to every hop.
    """
    tls = await asyncio.to_thread(_prepare)
    import httpx

    url = web_url(url)
    cookies = httpx.Cookies()
    sent = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
    try:
        async with asyncio.timeout(timeout):
            for _ in range(max_redirects + 1):
                request = httpx.Request(method, url, headers=sent, content=content, cookies=cookies)
                request.headers.update(headers)
                response, body = await _exchange(request, rule, tls, max_bytes)
                if not (
                    max_redirects and request.method == "GET" and response.has_redirect_location
                ):
                    return Reply(url, response.status_code, response.headers, body)
                cookies.extract_cookies(response)
                url = web_url(urljoin(url, response.headers["location"]))
    except TimeoutError:
        raise OverLimit(f"There was no full answer within {timeout:g} s.", "timeout") from None
    except (
        httpx.HTTPError,
        httpx.InvalidURL,
        httpx.CookieConflict,
        ValueError,
        zlib.error,
    ) as error:
        cause = str(error) or type(error).__name__
        broken = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError, zlib.error)
        kind = BrokenOff if isinstance(error, broken) else ToolError
        raise kind(f"The request failed: {cause}. Check the address, or try later.") from None
    raise OverLimit(f"The address redirects more than {max_redirects} times.", "redirects")


async def _exchange(
    request: httpx.Request, rule: AddressRule, tls: ssl.SSLContext, max_bytes: int
) -> tuple[httpx.Response, bytes]:
    import httpx

    url, host = request.url, request.url.raw_host.decode()
    request.extensions["timeout"] = {"connect": CONNECT_SECONDS}
    if proxy := proxy_for(url.scheme, host):
        await rule.check_for_proxy(host)
        targets = [url]
    else:
        # Dial the checked address itself; the Host header and the certificate keep the name.
        targets = [url.copy_with(host=address) for address in await rule.addresses(host)]
        request.extensions["sni_hostname"] = host
    causes = []
    async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(tls, proxy=proxy)) as client:
        for target in targets:
            request.url = target
            try:
                response = await client.send(request, stream=True)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                causes.append(str(error) or "no answer")
                continue
            request.url = url
            return response, await _read(response, max_bytes)
    route = " through the proxy in the environment" if proxy else ""
    raise ToolError(
        f"Could not connect to {host}{route}: {causes[0]}. Check the address, or try later.",
        "unreachable",
    )


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    """Unpacks by hand, because httpx would inflate a whole chunk before it could be measured."""
    too_large = OverLimit(f"The answer is larger than {max_bytes:,} bytes.", "too_large")
    if int(response.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding in ("br", "zstd"):
        raise ToolError(f"The server sent {encoding} compression, which was not asked for.")
    packed = encoding in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += unpacker.decompress(chunk, max_bytes + 1 - len(body)) if packed else chunk
        if max(len(body), response.num_bytes_downloaded) > max_bytes:
            raise too_large
    if packed and response.num_bytes_downloaded and not unpacker.eof:
        raise BrokenOff("The answer was cut off before its end. Try again.")
    return bytes(body)
