"""The log of what the person confirmed and what was refused. It outlives the job."""

import sqlite3
from typing import Literal

from hexclaw_mcp.store.database import Database

Decision = Literal["confirmed", "declined", "refused"]


def log(db: Database, job_id: str, decision: Decision, detail: str, now: float) -> None:
    db.insert("decisions", job_id=job_id, at=now, decision=decision, detail=detail)


def of_job(db: Database, job_id: str, limit: int) -> list[sqlite3.Row]:
    return db.all(
        "SELECT at, decision, detail FROM decisions WHERE job_id = ? ORDER BY id DESC LIMIT ?",
        [job_id, limit],
    )
