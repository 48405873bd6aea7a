"""Export a home's jobs and documents, and import them into another."""

from hexclaw_mcp.app.moving.exporting import export
from hexclaw_mcp.app.moving.importing import import_file

__all__ = ["export", "import_file"]
