"""Read an export into this home. A bad line is reported, and the others are kept."""

import time
from collections.abc import Callable, Iterator
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import IO

from pydantic import BaseModel, ValidationError

from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.moving.adopting import ImportedJob, adopt
from hexclaw_mcp.app.moving.records import (
    LINE_BYTES,
    RECORD,
    VERSION,
    DocumentRecord,
    FilingRecord,
    JobRecord,
    header_of,
)
from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.home import Home
from hexclaw_mcp.kb.documents import plain_tags
from hexclaw_mcp.kb.index import PAUSE_S, index_slice, settle
from hexclaw_mcp.kb.text import passages_of
from hexclaw_mcp.limits import KIB, MIB
from hexclaw_mcp.store import documents, memories, moving
from hexclaw_mcp.store.database import Database

# Few commits, yet none long enough to hold up a due job.
_BATCH_BYTES = 128 * KIB
_MOST_REFUSALS = 100


class Imported(BaseModel):
    jobs: list[ImportedJob] = []
    documents: int = 0
    already_here: int = 0
    refused: list[str] = []


def import_file(app: App, path: Path, progress: Callable[[str], None]) -> Imported:
    with path.open("rb") as file:
        if not (header := header_of(file)):
            raise Refusal(f"{path} is not a file that `hexclaw-mcp export` wrote. Nothing was imported.")
        if header.version != VERSION:
            raise Refusal(
                f"{path} is in export format {header.version}, and this reads {VERSION}. Upgrade hexclaw-mcp."
            )
        arrival = _Arrival(app)
        for number, line in _lines(file):
            progress(f"{len(arrival.report.jobs):,} jobs and {arrival.report.documents:,} documents so far")
            if not arrival.take(number, line):
                break
        return arrival.finish()


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    numbered = zip(count(2), iter(lambda: file.readline(LINE_BYTES), b""))
    return ((number, line) for number, line in numbered if not line.isspace())


class _Arrival:
    def __init__(self, app: App) -> None:
        self.report = Imported()
        self._app = app
        self._batch: list[DocumentRecord] = []
        self._batch_bytes = 0
        self._unfinished = "The file was cut short. Export it again; what arrived will not be doubled."

    def take(self, number: int, line: bytes) -> bool:
        """False if there is no use in reading on."""
        if len(line) >= LINE_BYTES or len(self.report.refused) >= _MOST_REFUSALS:
            limits = f"{LINE_BYTES // MIB} MiB a line and {_MOST_REFUSALS} bad lines"
            self._unfinished = f"Stopped at line {number}: the limits are {limits}. Export it again."
            return False
        try:
            self._store(line)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"])) or "unreadable"
            self.report.refused.append(f"line {number}, {place}: {fault['msg']}"[:300])
        except Refusal as refusal:
            self.report.refused.append(f"line {number}: {refusal}")
        return True

    def _store(self, line: bytes) -> None:
        match RECORD.validate_json(line):
            case JobRecord() as record:
                if job := adopt(self._app, record):
                    self.report.jobs.append(job)
                else:
                    self.report.already_here += 1
            case DocumentRecord() as record:
                self._batch.append(record)
                self._batch_bytes += len(line)
                if self._batch_bytes >= _BATCH_BYTES:
                    self._commit()
            case _:
                self._unfinished = ""

    def _commit(self) -> None:
        home = self._app.home
        with home.db.transaction():
            changes = [_restore(home, record) for record in self._batch]
        for changed in changes:
            self.report.documents += bool(changed)
            self.report.already_here += not changed
            for document_id in changed:
                settle(home, document_id)
        self._batch, self._batch_bytes = [], 0
        time.sleep(PAUSE_S)

    def finish(self) -> Imported:
        self._commit()
        if self._unfinished:
            self.report.refused.append(self._unfinished)
        return self.report


def _restore(home: Home, record: DocumentRecord) -> list[int]:
    """The documents that this changed. Where both homes have a latest version, the newer one stays so."""
    db, body = home.db, record.content.encode()
    digest = sha256(body.replace(b"\r\n", b"\n").strip()).digest()
    title = record.filings[0].title
    document_id = documents.with_digest(db, digest) or documents.insert(db, digest, title, list(passages_of(body)))
    tags, filings = _apart_from_memories(db, document_id, record)
    moving.add_tags(db, document_id, tags)
    changed: list[int] = []
    for filing in filings:
        if moving.add_filing(db, document_id, filing.model_dump()):
            changed += [document_id, *moving.keep_newest(db, filing.source, filing.title)]
    for each in changed:
        moving.index_if_latest(db, each)
        index_slice(home, each)
    return changed


def _apart_from_memories(db: Database, document_id: int, record: DocumentRecord) -> tuple[set[str], list[FilingRecord]]:
    """The tags and filings that leave no document both a memory and a job's, and let no job replace a memory."""
    tags = set(plain_tags(record.tags))
    of_jobs = [filing for filing in record.filings if filing.job_id or filing.job_name or filing.wake_id]
    if memories.is_memory(db, document_id):
        return tags, [filing for filing in record.filings if filing not in of_jobs]
    if of_jobs or memories.came_from_job(db, document_id):
        tags.discard(memories.TAG)
    for filing in of_jobs:
        filing.versioned &= filing.superseded or not memories.is_filed_under(db, filing.source, filing.title)
    return tags, record.filings
