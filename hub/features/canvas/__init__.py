"""Search, fetch, the browser and canvases on the hub."""

TOOLS = [
    "tools.ui.canvas.tool:canvas",
]
