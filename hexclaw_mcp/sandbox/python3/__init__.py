"""The python3 engine: a script in the system's interpreter, with a deadline and a memory cap. It is no sandbox."""

from hexclaw_mcp.sandbox.python3.engine import check_syntax, require_enabled, submit

__all__ = ["check_syntax", "require_enabled", "submit"]
