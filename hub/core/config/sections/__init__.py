"""One file of config keys per feature.

A class's name says where its keys stand: `RootKeys` at the top, `GatewayKeys` in `gateway`,
`ToolKeys` in `tools`, `AgentKeys` in an agent, and `AgentToolKeys` in any `tools` block.
"""
