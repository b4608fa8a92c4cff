"""One package for each thing that the hub can do. `hub.core.feature_loader` says what is in one."""

# In the order in which they start: each may `need` what an earlier one provided.
FEATURES = (
    "maintenance",
    "http_api",
    "nodes",
    "phone",
    "runtime",
    "web",
    "canvas",
    "workers",
    "workspace",
    "memory",
    "sessions",
    "mcp",
    "channels",
    "home_assistant",
    "automation",
    "metrics",
    "disk_space",
    "control_page",
    "doctor",
    "openclaw_import",
    "backup",
    "system_service",
    "config_editor",
    "model_check",
)
