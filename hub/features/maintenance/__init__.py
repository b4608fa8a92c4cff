"""What the hub does for itself in the background."""
