"""Moved to `upgrades/keys.py`."""

from hexclaw_mcp.upgrades import at_start as try_upgrade
from hexclaw_mcp.upgrades.keys import FormerKeys, cleaner, secrets_in, upgrade

__all__ = ["FormerKeys", "cleaner", "secrets_in", "try_upgrade", "upgrade"]
