"""Search, fetch and the browser."""

TOOLS = [
    "tools.web.search.tool:search",
    "tools.web.fetch:fetch",
    "tools.ui.browser.tool:browser",
]
