"""What `home_history` makes of the records. It loads on first use."""
