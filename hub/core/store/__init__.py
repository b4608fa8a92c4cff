"""What the hub writes down: one SQLite file and a folder of media."""
