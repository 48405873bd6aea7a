"""SOUL.md, prompts/NAME.md and skills/NAME/SKILL.md, read afresh. A bad file is an entry with a fault."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import ENTRY_BYTES, KIB
from hexclaw_mcp.core.strings import folded, one_line, storable
from hexclaw_mcp.kb import notes

DESCRIPTION_CHARS = 1024
PLACEHOLDER = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")

Kind = Literal["soul", "prompt", "skill"]

_BROKEN = "Its front matter is not valid YAML. Put quotes around a value that holds a colon."
# "description: Use when: ..." is a common slip, and a skill is found by its description.
_DESCRIPTION_LINE = re.compile(r"^description[:：](.+)", re.IGNORECASE | re.MULTILINE)


class Argument(NamedTuple):
    name: str
    description: str = ""
    default: str | None = None
    """None if it is required."""


class Entry(NamedTuple):
    kind: Kind
    name: str
    path: Path
    revision: str = ""
    """Differs whenever the file does. Empty if there is no file."""
    text: str = ""
    body: str = ""
    """Empty if the entry is of no use."""
    description: str = ""
    arguments: tuple[Argument, ...] = ()
    fault: str = ""

    @property
    def reference(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def folder(self) -> str:
        return os.path.realpath(self.path.parent)

    @property
    def required(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.default is None]


def key(name: str) -> str:
    """The same for any letter case, and for a space, a hyphen or an underscore."""
    return re.sub(r"[\s_-]+", "-", folded(name).strip())


def path_of(home: Home, kind: Kind, name: str) -> Path:
    return home.path / {"soul": "SOUL.md", "prompt": f"prompts/{name}.md", "skill": f"skills/{name}/SKILL.md"}[kind]


def soul(home: Home) -> Entry:
    return find(home, "soul", "SOUL") or Entry("soul", "SOUL", path_of(home, "soul", ""))


def entries(home: Home, *kinds: Kind) -> list[Entry]:
    return [_read(kind, name, path) for kind in kinds for name, path in _files(home, kind)]


def find(home: Home, kind: Kind, name: str) -> Entry | None:
    """The name is compared with those that exist, and never becomes a path."""
    return next((_read(kind, *file) for file in _files(home, kind) if key(file[0]) == key(name)), None)


def _files(home: Home, kind: Kind) -> Iterator[tuple[str, Path]]:
    if kind == "soul":
        found = [("SOUL", path) for path in _children(home.path) if path.name.lower() == "soul.md"]
    elif kind == "prompt":
        found = [(path.stem, path) for path in _children(home.path / "prompts") if path.suffix.lower() == ".md"]
    else:
        files = (path for folder in _children(home.path / "skills") for path in _children(folder))
        found = [(path.parent.name, path) for path in files if path.name.lower() == "skill.md"]
    # Reading a named pipe would never end.
    return ((one_line(name).replace(" ", "-"), path) for name, path in found if os.path.isfile(path))  # noqa: PTH113


def _children(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if path.name[0] != "." and storable(path.name) == path.name)
    return []


def _read(kind: Kind, name: str, path: Path) -> Entry:
    try:
        with path.open("rb") as file:
            return _parsed(Entry(kind, name, path), file.read(ENTRY_BYTES + 1))
    except OSError as error:
        return Entry(kind, name, path, fault=f"It cannot be read: {error.strerror}.")


@lru_cache(maxsize=1024)
def _parsed(entry: Entry, content: bytes) -> Entry:
    entry = entry._replace(revision=sha256(content).hexdigest())
    if len(content) > ENTRY_BYTES:
        return entry._replace(fault=f"It is over the limit of {ENTRY_BYTES // KIB} KiB. Shorten it.")
    try:
        text = notes.decoded(content, "It")
    except Refusal as refusal:
        return entry._replace(fault=str(refusal))
    note = notes.split(text)
    properties, body = _lowered(note.properties), note.body.strip()
    if note.properties is None and (line := _DESCRIPTION_LINE.search(text)):
        properties = {"description": line[1]}
    description = _text(properties.get("description")) or body.partition("\n")[0].lstrip("# ")
    return entry._replace(
        text=text,
        body=body,
        description=one_line(description)[:DESCRIPTION_CHARS],
        arguments=_arguments(properties.get("arguments"), body) if entry.kind == "prompt" else (),
        fault=_BROKEN if note.properties is None else "",
    )


def _arguments(declared: object, body: str) -> tuple[Argument, ...]:
    """Every placeholder is an argument. The front matter may describe it, and give it a default."""
    details = {key(_text(item.get("name"))): item for item in map(_lowered, _declarations(declared))}
    arguments: dict[str, Argument] = {}
    for name in PLACEHOLDER.findall(body):
        detail = details.get(key(name), {})
        is_optional = "default" in detail or _text(detail.get("required")).lower() in ("false", "no")
        default = _text(detail.get("default")) if is_optional else None
        arguments.setdefault(key(name), Argument(name, _text(detail.get("description")), default))
    return tuple(arguments.values())


def _declarations(declared: object) -> list[object]:
    """A list of mappings that each have a `name`, or one mapping by name."""
    if isinstance(declared, dict):
        return [(_lowered(value) or {"description": value}) | {"name": name} for name, value in declared.items()]
    return declared if isinstance(declared, list) else []


def _lowered(mapping: object) -> dict[str, object]:
    return {name.lower(): value for name, value in mapping.items()} if isinstance(mapping, dict) else {}


def _text(value: object) -> str:
    return one_line(value) if isinstance(value, str) else ""
