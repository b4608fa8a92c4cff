"""Home Assistant in the hub, and the hub in Home Assistant."""
