"""The proxy for an SDK that does not read the environment by itself."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str, configured: str | None) -> str | None:
    if configured:
        return configured
    target, proxies = urlsplit(url), getproxies()
    if proxy_bypass(target.netloc):
        return None
    return proxies.get(target.scheme) or proxies.get("all")
