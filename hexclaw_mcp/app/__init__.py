"""The use cases. Each is a function of an App, and every front end calls the same ones."""

from hexclaw_mcp.app.context import App

__all__ = ["App"]
