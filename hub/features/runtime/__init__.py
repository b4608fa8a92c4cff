"""Connects the command and file tools to the config, the store and the chats."""
