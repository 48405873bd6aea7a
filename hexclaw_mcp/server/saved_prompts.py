"""Offer the person's saved prompts as MCP prompts."""

from typing import Any

import anyio.to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.exceptions import MCPError
from mcp.types import (
    INVALID_PARAMS,
    GetPromptResult,
    InputRequiredResult,
    Prompt,
    PromptArgument,
    PromptMessage,
    TextContent,
)

from hexclaw_mcp.agent import persona
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal


class ServerWithSavedPrompts(MCPServer):
    """The files are read for each request, so one that is added later is offered too."""

    def __init__(self, home: Home, **options: Any) -> None:
        super().__init__(**options)
        self._home = home

    async def list_prompts(self) -> list[Prompt]:
        return [*await super().list_prompts(), *map(_offer, (await self._saved()).values())]

    async def get_prompt(
        self, name: str, arguments: dict[str, Any] | None = None, context: Context[Any, Any] | None = None
    ) -> GetPromptResult | InputRequiredResult:
        if not (saved := (await self._saved()).get(name)):
            return await super().get_prompt(name, arguments, context)
        try:
            message = PromptMessage(role="user", content=TextContent(text=persona.fill(saved, arguments or {})))
        except Refusal as refusal:
            raise MCPError(code=INVALID_PARAMS, message=str(refusal)) from None
        return GetPromptResult(description=saved.description, messages=[message])

    async def _saved(self) -> dict[str, persona.Entry]:
        built_in = {prompt.name for prompt in await super().list_prompts()}
        saved = await anyio.to_thread.run_sync(persona.entries, self._home, "prompt")
        return {entry.name: entry for entry in saved if entry.body and entry.name not in built_in}


def _offer(saved: persona.Entry) -> Prompt:
    arguments = [
        PromptArgument(name=name, description=description or None, required=default is None)
        for name, description, default in saved.arguments
    ]
    return Prompt(name=saved.name, description=saved.description, arguments=arguments)
