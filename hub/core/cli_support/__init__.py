"""What every command builds on, whether it is the core's or a feature's."""
