"""Home Assistant in the hub, and the hub in Home Assistant."""

TOOLS = [
    "tools.home.states:home_states",
    "tools.home.call:home_call",
    "tools.home.history:home_history",
    "tools.home.publish:mqtt_publish",
]

SURFACES = ("homeassistant", "assist")
