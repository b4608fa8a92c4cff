"""Runs jobs, hooks and rules."""
