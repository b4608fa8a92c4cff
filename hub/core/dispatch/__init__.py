"""The one way to a tool: validate, policy, approval, run, audit."""
