"""What the page asks of the database, beyond what the tools do."""

import json
import sqlite3
from collections.abc import Sequence

from hexclaw_mcp.store.database import Database


def recent_runs(db: Database, job_ids: Sequence[str], each: int) -> list[sqlite3.Row]:
    """The latest runs of many jobs, oldest first. Trials are no part of them."""
    return db.all(
        """SELECT runs.job_id, runs.id, runs.status, runs.started_at
        FROM json_each(?) AS wanted JOIN runs ON runs.id IN (
            SELECT id FROM runs WHERE job_id = wanted.value AND origin != 'trial' ORDER BY id DESC LIMIT ?
        ) ORDER BY runs.id""",
        [json.dumps(job_ids), each],
    )


def mark_inbox_read(db: Database, newest_id: int, now: float) -> None:
    db.execute(
        "UPDATE inbox SET read_at = ?, characters_read = characters WHERE read_at IS NULL AND id <= ?",
        [now, newest_id],
    )


def revision(db: Database) -> int:
    """Differs from its last value on this thread when another thread or process has committed."""
    return int(db.value("PRAGMA data_version"))
