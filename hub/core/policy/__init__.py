"""Which tools exist for a caller, and which rule says so."""
