"""Paired phones, computers and workers: pairing, presence and calls."""
