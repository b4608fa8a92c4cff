"""Backing up and restoring a hub's state."""
