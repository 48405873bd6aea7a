"""Documents that come from another home, with their own times and versions."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.kb.documents import plain_tags, same_document
from hexclaw_mcp.kb.index import PAUSE_S, index_slice, settle
from hexclaw_mcp.kb.text import digest_of, passages_of
from hexclaw_mcp.store import documents, memories, transfers
from hexclaw_mcp.store.transfers import MovedFiling


class MovedDocument(NamedTuple):
    content: str
    tags: Sequence[str]
    filings: Sequence[MovedFiling]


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
    """The documents that this changed. An older export may have several titles or sources for one text."""
    db, body = home.db, document.content.encode()
    digest, tags = digest_of(body), set(plain_tags(document.tags))
    if any(map(_is_of_job, document.filings)) or memories.came_from_job(db, digest):
        tags.discard(memories.TAG)
    changed: list[int] = []
    for filing in document.filings:
        document_id = same_document(db, digest, filing.title, filing.source, memories.TAG in tags)
        document_id = document_id or documents.insert(db, digest, filing.title, list(passages_of(body)))
        transfers.add_tags(db, document_id, tags)
        if _is_of_job(filing) and not filing.superseded and memories.is_filed_under(db, filing.source, filing.title):
            filing = filing._replace(versioned=False)
        if transfers.add_filing(db, document_id, filing):
            # Where both homes have a latest version, the newer one stays so.
            changed += [document_id, *transfers.keep_newest(db, filing.source, filing.title)]
    for each in changed:
        transfers.index_if_latest(db, each)
        index_slice(home, each)
    return changed


def _is_of_job(filing: MovedFiling) -> bool:
    return bool(filing.job_id or filing.job_name or filing.wake_id)
