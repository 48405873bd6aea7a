"""What a person writes for agents: the persona, memories, saved prompts and skills."""

from hexclaw_mcp.library.attaching import attached, carried_by, guidance, search, skill_folders
from hexclaw_mcp.library.editing import delete, save, save_memory
from hexclaw_mcp.library.entries import Entry, Kind, entries, find, soul
from hexclaw_mcp.library.filling import expand, fill
from hexclaw_mcp.library.recalling import recall

__all__ = [
    "Entry",
    "Kind",
    "attached",
    "carried_by",
    "delete",
    "entries",
    "expand",
    "fill",
    "find",
    "guidance",
    "recall",
    "save",
    "save_memory",
    "search",
    "skill_folders",
    "soul",
]
