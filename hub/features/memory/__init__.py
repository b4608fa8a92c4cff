"""Notes in Markdown files, and the search over them."""

TOOLS = [
    "tools.memory.notes:memory_search",
    "tools.memory.notes:memory_get",
    "tools.memory.notes:memory_save",
]
