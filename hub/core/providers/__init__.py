"""Talking to model providers. It knows nothing of the agent's loop."""
