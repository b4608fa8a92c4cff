"""Every search service, in the order in which they are tried."""

from importlib import import_module

from tools.web.search.service import Service

# Each is a module beside this one, with a `SERVICE` of the same name.
_LISTED = (
    "brave",
    "gemini",
    "grok",
    "firecrawl",
    "searxng",
)
SERVICES: dict[str, Service] = {
    name: import_module(f"tools.web.search.{name}").SERVICE for name in _LISTED
}
