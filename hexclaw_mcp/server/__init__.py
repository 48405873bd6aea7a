"""The MCP server: it translates tool calls into use cases, and holds no logic and no state."""

import gc
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

    from hexclaw_mcp.app import App


def build_server(app: "App") -> "MCPServer":
    # All that start-up makes is kept, so looking for garbage meanwhile only keeps the host waiting.
    gc.disable()
    try:
        from hexclaw_mcp.server.assembly import assemble

        return assemble(app)
    finally:
        # Together these move it to the oldest generation, which is rarely looked through.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
