"""The files that shape an agent: its instructions, facts about its owner, and skills."""
