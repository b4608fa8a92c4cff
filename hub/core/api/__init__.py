"""The HTTP server and its core routes."""
