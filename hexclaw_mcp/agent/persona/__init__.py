"""What a person writes for agents: the persona, memories, saved prompts and skills."""

from hexclaw_mcp.agent.persona.attachments import attached, carried_by, guidance, search, skill_folders
from hexclaw_mcp.agent.persona.editor import delete, save, save_memory
from hexclaw_mcp.agent.persona.entries import Entry, Kind, entries, find, soul
from hexclaw_mcp.agent.persona.recollection import recall
from hexclaw_mcp.agent.persona.templates import expand, fill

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
