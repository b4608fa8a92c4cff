"""Notes in Markdown files, and the search over them."""
