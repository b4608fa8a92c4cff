"""One package for each thing that the hub can do."""
