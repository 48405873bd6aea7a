"""Runs one script: workers, builtins, grants and recordings."""

from hexclaw_mcp.sandbox.sandbox import Sandbox

__all__ = ["Sandbox"]
