"""The export format: JSON Lines, with a header, a line for each job and document, and an end.

Anyone may have written the file, so every field is bounded.
"""

from contextlib import suppress
from typing import IO, Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from hexclaw_mcp.core import limits
from hexclaw_mcp.core.job import Author, JobStatus, Spec
from hexclaw_mcp.core.outcomes import Memory
from hexclaw_mcp.core.strings import one_line
from hexclaw_mcp.kb.documents import TITLE_CHARS

VERSION = 1
LINE_BYTES = 128 * limits.MIB
_YEAR_3000 = 32_503_680_000


def _within(size: int, most: int) -> None:
    if size > most:
        raise ValueError(f"over the limit of {most // limits.KIB:,} KiB")


def _text_within(most: int) -> AfterValidator:
    def check(text: str) -> str:
        _within(len(text.encode()), most)
        return text

    return AfterValidator(check)


def _bounded_memory(memory: Memory) -> Memory:
    _within(sum(len(text.encode()) for entry in memory.items() for text in entry), limits.STATE_BYTES)
    return memory


def _bounded_spec(spec: Spec) -> Spec:
    if len(spec.prompt) + len(spec.schedule) > 2 * limits.PROMPT_CHARS or not 0 <= spec.anchor <= _YEAR_3000:
        raise ValueError("its prompt, schedule or anchor is out of range")
    return spec


Time = Annotated[float, Field(ge=0, le=_YEAR_3000)]
Line = Annotated[str, AfterValidator(one_line)]


class Header(BaseModel):
    format: Literal["hexclaw-mcp export"]
    version: int


class VersionRecord(BaseModel, from_attributes=True):
    author: Author
    reason: Line
    created_at: Time
    expected: frozenset[str]
    script: Annotated[str, _text_within(limits.SCRIPT_BYTES)]


class JobRecord(BaseModel):
    kind: Literal["job"] = "job"
    id: Annotated[str, Field(pattern=r"^j[0-9a-f]{8}$")]
    status: JobStatus
    created_at: Time
    spec: Annotated[Spec, AfterValidator(_bounded_spec)]
    versions: Annotated[list[VersionRecord], Field(min_length=1)]
    memory: Annotated[Memory, AfterValidator(_bounded_memory)]


class FilingRecord(BaseModel):
    title: Annotated[Line, Field(max_length=TITLE_CHARS)]
    source: Line
    versioned: bool
    superseded: bool
    job_id: Line
    job_name: Line
    wake_id: Line
    first_at: Time
    last_at: Time


class DocumentRecord(BaseModel):
    kind: Literal["document"] = "document"
    filings: Annotated[list[FilingRecord], Field(min_length=1)]
    tags: list[str]
    content: Annotated[str, Field(pattern=r"\S"), _text_within(limits.DOCUMENT_BYTES)]


class End(BaseModel):
    """Tells a whole file from one that was cut short."""

    kind: Literal["end"] = "end"


Record = JobRecord | DocumentRecord | End
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])


def header_of(file: IO[bytes]) -> Header | None:
    with suppress(ValidationError, UnicodeDecodeError):
        return Header.model_validate_json(file.readline(limits.KIB).decode("utf-8-sig"))
    return None
