"""The tools that a team brings: Python functions, and those of MCP servers."""
