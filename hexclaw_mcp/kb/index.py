"""Keeps the index in step with the documents, in slices too short to hold up a due job."""

import time
from collections import Counter

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.kb.text import terms_of
from hexclaw_mcp.store import postings

SLICE_PASSAGES = 32
PROMINENT_COUNT = 3
PURGE_SLICES = 20
# SQLite has no queue for its write lock: a waiting writer polls, and must find it free.
PAUSE_S = 0.005


def prominent(term: str) -> str:
    """The second entry that a term gets where it is in the title, or repeated."""
    return "!" + term


def _entries(title: str, text: str) -> str:
    counts = Counter(terms_of(text))
    counts.update(terms_of(title) * PROMINENT_COUNT)
    repeated = [prominent(term) for term, count in counts.items() if count >= PROMINENT_COUNT]
    return " ".join([*counts, *repeated])


def index_slice(home: Home, document_id: int | None = None) -> bool:
    """Move one slice into or out of the index. False if none was waiting."""
    work = postings.next_slice(home.db, SLICE_PASSAGES, document_id)
    if work is None:
        return False
    # Done before taking the write lock, which gives other writers their turn between slices.
    entries = [_entries("" if start else work.title, text) for _, start, text in work.passages]
    with home.db.transaction():
        postings.apply(home.db, work, entries)
    return True


def settle(home: Home, document_id: int) -> None:
    """Finish a document's slices, unless that would hold an enclosing transaction's lock."""
    while not home.db.in_transaction and index_slice(home, document_id):
        time.sleep(PAUSE_S)


def start_purge(home: Home) -> None:
    """Purging rewrites the whole index, so in a large one the rest is left to the runner."""
    for _ in range(PURGE_SLICES):
        if home.db.in_transaction or not index_pending(home):
            break
        time.sleep(PAUSE_S)


def index_pending(home: Home) -> bool:
    """Do one slice of whatever the index still owes, and say whether more remains."""
    if not index_slice(home) and postings.needs_purge(home.db):
        with home.db.transaction():
            postings.purge_some(home.db)
    return postings.needs_purge(home.db) or postings.next_slice(home.db, 0) is not None
