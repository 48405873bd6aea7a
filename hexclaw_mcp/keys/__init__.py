"""Find keys in text, and keep them out of scripts and links."""

from hexclaw_mcp.keys.lifter import Lifter, refuse_keys_in
from hexclaw_mcp.keys.links import presentable, without_keys
from hexclaw_mcp.keys.places import URL, hosts_in, keys_in, keys_in_url

__all__ = ["URL", "Lifter", "hosts_in", "keys_in", "keys_in_url", "presentable", "refuse_keys_in", "without_keys"]
