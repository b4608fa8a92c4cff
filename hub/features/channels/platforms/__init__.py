"""One file for each chat app: its config keys, the shape of its ids, and its bridge."""
