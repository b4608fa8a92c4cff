"""Looking after a hub: doctor, import, config edits, backups, metrics and the node package."""
