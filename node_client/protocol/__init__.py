"""The wire protocol that hubs and nodes share. docs/reference/protocol.md gives the exact bytes."""
