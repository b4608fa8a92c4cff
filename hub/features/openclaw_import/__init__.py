"""`nodehub import`: an OpenClaw config and workspace, with no rule loosened."""
