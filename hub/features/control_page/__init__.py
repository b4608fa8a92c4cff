"""The control page: plain ES modules in static/, and the few routes that only it needs."""
