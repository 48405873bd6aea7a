"""The tools with which a connected agent serves a wake-up."""

from typing import Any, Literal

from hexclaw_mcp.agent.folders import FilePage
from hexclaw_mcp.app import App, wake_ups
from hexclaw_mcp.server import text
from hexclaw_mcp.server.registry import Registry
from hexclaw_mcp.server.results import Claimed, Ran


def register(app: App, registry: Registry) -> None:
    @registry.tool(text.claimed)
    def wake_agent_claim() -> Claimed:
        return Claimed(wake_up=wake_ups.claim(app))

    @registry.tool(text.file, read_only=True)
    def wake_agent_read(wake_id: str, path: str, offset: int = 0) -> FilePage:
        return wake_ups.read(app, wake_id, path, max(offset, 0))

    @registry.tool(text.ran, open_world=True)
    def wake_agent_finish(
        wake_id: str,
        status: Literal["success", "error"],
        content: str | None = None,
        title: str | None = None,
        script: str | None = None,
        watch: dict[str, Any] | None = None,
    ) -> Ran:
        return Ran(run=wake_ups.finish(app, wake_id, status, content or "", title or "", script, watch))
