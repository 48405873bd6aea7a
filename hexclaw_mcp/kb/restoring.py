"""Documents that come from another home, with their own times and versions."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from hexclaw_mcp.home import Home
from hexclaw_mcp.kb.documents import plain_tags
from hexclaw_mcp.kb.index import PAUSE_S, index_slice, settle
from hexclaw_mcp.kb.text import digest_of, passages_of
from hexclaw_mcp.store import documents, memories, moving
from hexclaw_mcp.store.database import Database
from hexclaw_mcp.store.moving import Filing


class MovedDocument(NamedTuple):
    content: str
    tags: Sequence[str]
    filings: Sequence[Filing]


def restore(home: Home, batch: Sequence[MovedDocument]) -> int:
    """All in one commit. Gives how many were not here already."""
    with home.db.transaction():
        changes = [_restore(home, document) for document in batch]
    for changed in changes:
        for document_id in changed:
            settle(home, document_id)
    time.sleep(PAUSE_S)
    return sum(map(bool, changes))


def _restore(home: Home, document: MovedDocument) -> list[int]:
    """The documents that this changed. Where both homes have a latest version, the newer one stays so."""
    db, body = home.db, document.content.encode()
    digest, title = digest_of(body), document.filings[0].title
    document_id = documents.with_digest(db, digest) or documents.insert(db, digest, title, list(passages_of(body)))
    tags, filings = _apart_from_memories(db, document_id, document)
    moving.add_tags(db, document_id, tags)
    changed: list[int] = []
    for filing in filings:
        if moving.add_filing(db, document_id, filing):
            changed += [document_id, *moving.keep_newest(db, filing.source, filing.title)]
    for each in changed:
        moving.index_if_latest(db, each)
        index_slice(home, each)
    return changed


def _apart_from_memories(db: Database, document_id: int, document: MovedDocument) -> tuple[set[str], list[Filing]]:
    """The tags and filings that leave no document both a memory and a job's, and let no job replace a memory."""
    tags = set(plain_tags(document.tags))
    of_jobs = {filing for filing in document.filings if filing.job_id or filing.job_name or filing.wake_id}
    if memories.is_memory(db, document_id):
        return tags, [filing for filing in document.filings if filing not in of_jobs]
    if of_jobs or memories.came_from_job(db, document_id):
        tags.discard(memories.TAG)

    def harmless(filing: Filing) -> Filing:
        replaces_memory = not filing.superseded and memories.is_filed_under(db, filing.source, filing.title)
        return filing._replace(versioned=False) if replaces_memory else filing

    return tags, [harmless(filing) if filing in of_jobs else filing for filing in document.filings]
