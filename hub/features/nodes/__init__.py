"""Paired phones, computers and workers: pairing, presence and calls."""

TOOLS = [
    "tools.nodes.devices:node_list",
    "tools.nodes.pictures:node_camera",
    "tools.nodes.pictures:node_screen",
    "tools.runtime.node_run:node_run",
    "tools.nodes.devices:node_notify",
    "tools.nodes.devices:node_location",
    "tools.nodes.files:node_file",
]
READ_AT_START = ("gateway.tls", "mqtt.url", "mqtt.caPath", "discovery")
