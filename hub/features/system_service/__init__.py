"""`nodehub service`: the hub as a user service."""
