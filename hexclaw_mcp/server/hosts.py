"""Some hosts drop a result's text and give their model its fields, which are long and cannot be fenced.

They are sent the text alone. Their card finds the fields in `_meta`, which the model is not given.
"""

from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

from hexclaw_mcp.server import card

_PREFER_FIELDS = ("claude-code", "Visual Studio Code")


async def text_for_the_model(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    result = await call_next(ctx)
    client = ctx.session.client_params
    if not (isinstance(result, dict) and client and client.client_info.name.startswith(_PREFER_FIELDS)):
        return result
    if ctx.method == "tools/list":
        for tool in result["tools"]:
            del tool["outputSchema"]  # It promises fields, and a client refuses a result without them.
    elif fields := result.pop("structuredContent", None):
        result.setdefault("_meta", {})[card.FIELDS] = fields
    return result
