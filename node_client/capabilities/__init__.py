"""What a computer can do as a node. docs/reference/node-commands.md describes each command."""

from node_client.capabilities.contract import MAX_BLOB_BYTES, Emit, NodeError, Options, Reply
from node_client.capabilities.device import Device, open_device

__all__ = ["MAX_BLOB_BYTES", "Device", "Emit", "NodeError", "Options", "Reply", "open_device"]
