"""The `hexclaw-mcp` command."""
