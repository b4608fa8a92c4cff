"""Canvases: pages that the agent makes and shows on a screen."""

TOOLS = [
    "tools.ui.canvas.tool:canvas",
]

SURFACES = ("canvas",)
