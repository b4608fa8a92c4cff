"""Reading, checking and reloading the config file."""
