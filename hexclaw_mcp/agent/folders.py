"""The files that a job's agent may read: those under its folders and those of its skills, and no others."""

import heapq
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import PAGE_CHARS

MOST_LISTED = 200


class FilePage(BaseModel):
    path: str
    content: str
    next_offset: int | None


def list_files(folders: Sequence[str], skill_folders: Sequence[str] = ()) -> list[str]:
    """The most recently changed, hidden ones left out. A large folder does not crowd out a skill's files."""
    return list(dict.fromkeys([*_newest(folders), *_newest(skill_folders)]))


def _newest(folders: Sequence[str]) -> list[str]:
    files = (file for folder in folders for file in _walk(Path(folder)) if _is_inside(file, folders))
    return [str(file) for file in heapq.nlargest(MOST_LISTED, files, key=lambda file: file.stat().st_mtime)]


def read_file(folders: Sequence[str], path: str, offset: int = 0, skill_folders: Sequence[str] = ()) -> FilePage:
    from hexclaw_mcp.kb import files

    folders = list(dict.fromkeys([*folders, *skill_folders]))
    file = next((file for folder in folders if _is_inside(file := Path(folder, path), folders)), None)
    if file is None:
        allowed = ", ".join(folders) or "it has none"
        raise Refusal(f"{path!r} is not a file under the job's folders ({allowed}). Choose one of `files`.")
    # A skill also brings scripts, templates and data.
    _, text = files.read_file(file, any_text=str(file) in _newest(skill_folders))
    end = offset + PAGE_CHARS
    return FilePage(path=str(file), content=text[offset:end], next_offset=end if end < len(text) else None)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def _is_inside(file: Path, folders: Sequence[str]) -> bool:
    """Judged where links lead, not where they stand."""
    return file.is_file() and any(file.resolve().is_relative_to(folder) for folder in folders)
