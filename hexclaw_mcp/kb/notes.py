"""Text files as people save them, and the front matter of those in Markdown."""

import re
from typing import Any, NamedTuple

from hexclaw_mcp.core.errors import Refusal

TEXT_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)


class Note(NamedTuple):
    properties: dict[str, Any] | None
    """None if the front matter is broken."""
    body: str


def decoded(content: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=TEXT_ENCODINGS, threshold=1.0)
    # A few words are too little to judge by, and text that is valid UTF-8 is hardly ever anything else.
    best = next((reading for reading in readings if "utf_8" in reading.could_be_from_charset), readings.best())
    if best is None or "\0" in str(best):
        raise Refusal(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", str(best))


def split(text: str) -> Note:
    if not (front := _FRONT_MATTER.match(text)):
        return Note({}, text)
    import yaml

    try:
        # BaseLoader keeps every value as it was written: `title: 1.10` is no number.
        loaded = yaml.load(front[1] or "", yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # The last two: an escape past Unicode.
        loaded = None
    return Note(loaded if isinstance(loaded, dict) else None, text[front.end() :])
