"""Trying a model, for the control page's model form and for doctor."""
