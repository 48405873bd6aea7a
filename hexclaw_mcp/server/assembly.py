"""Put the server together, and keep the runner alive while it is."""

import logging
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError

from hexclaw_mcp import __version__
from hexclaw_mcp.app import App, knowledge
from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.prompts import prompt
from hexclaw_mcp.server import job_tools, knowledge_tools, wake_tools
from hexclaw_mcp.server.registry import Registry

WATCH_EVERY_S = 1

log = logging.getLogger(__name__)


def build_server(app: App) -> MCPServer:
    @asynccontextmanager
    async def lifespan(_: MCPServer) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_watch_runner, app)
            try:
                yield
            finally:
                tasks.cancel_scope.cancel()

    registry = Registry(app)
    wake_tools.register(app, registry)
    knowledge_tools.register(app, registry)
    if not app.wake_id:
        job_tools.register(app, registry)
    server = MCPServer(
        "hexclaw",
        version=__version__,
        instructions=prompt("unattended_instructions" if app.wake_id else "instructions"),
        tools=registry.tools,
        lifespan=lifespan,
        log_level="WARNING",
    )

    @server.resource("hexclaw://kb/{id}", description="A document of the knowledge base.", mime_type="text/markdown")
    def document(id: int) -> str:
        try:
            return knowledge.whole_document(app, id)
        except Refusal as refusal:
            raise ResourceError(str(refusal)) from None

    @server.resource("hexclaw://guide", description="How to write a job's script.", mime_type="text/markdown")
    def guide() -> str:
        return prompt("guide")

    @server.prompt(description="Do the work that scheduled jobs have left for an agent.")
    def work_through_wake_ups() -> str:
        return prompt("work_through_wake_ups")

    return server


async def _watch_runner(app: App) -> None:
    while True:
        await anyio.sleep(WATCH_EVERY_S)
        try:
            await anyio.to_thread.run_sync(app.revive_runner, abandon_on_cancel=True)
        except (Refusal, sqlite3.Error, OSError) as error:
            log.warning("Cannot start the runner: %s", error)
            await anyio.sleep(30)
