"""Runs one script: workers, builtins, grants and recordings."""

from hexclaw_mcp.sandbox.sandbox import Sandbox
from hexclaw_mcp.sandbox.scopes import merged, seen_in, state_in

__all__ = ["Sandbox", "merged", "seen_in", "state_in"]
