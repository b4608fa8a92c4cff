"""Conversations: the queue of turns, the tool-calling loop and the models."""
