"""Changing the config file from a command or a page, keeping its comments."""
