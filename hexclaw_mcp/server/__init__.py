"""The MCP server: it translates tool calls into use cases, and holds no logic and no state."""

from hexclaw_mcp.server.assembly import build_server

__all__ = ["build_server"]
