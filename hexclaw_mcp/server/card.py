"""The confirmation card, as an MCP App."""

from mcp.server.apps import Apps
from mcp.server.mcpserver.resources import FunctionResource

from hexclaw_mcp.web.assets import card_html

URI = "ui://hexclaw/card.html"
TOOL_META = {"ui": {"resourceUri": URI}}
BUTTON_META = {"ui": {"visibility": ["app"]}}
FIELDS = "hexclaw/fields"


def extension() -> Apps:
    apps = Apps()
    meta = {"ui": {"prefersBorder": False}}
    apps.add_resource(FunctionResource(uri=URI, name="card", title="Confirmation card", meta=meta, fn=card_html))
    return apps
