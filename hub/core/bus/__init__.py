"""Messages inside the hub, and the embedded MQTT broker behind its guard."""
