"""The watch on free disk space."""
