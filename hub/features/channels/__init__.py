"""Chat apps: access rules, queues and splitting once, and a thin bridge for each platform."""
