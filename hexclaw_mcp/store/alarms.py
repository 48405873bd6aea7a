"""The last thing that the person was told about each job, source and target."""

from dataclasses import dataclass
from typing import Literal

from hexclaw_mcp.store.database import Database

Word = Literal["failing", "unsteady", "recovered"]


@dataclass(frozen=True, slots=True)
class Told:
    word: Word
    told_at: float
    failed_at: float


def get(db: Database, job_id: str | None, subject: str) -> Told | None:
    sql = "SELECT word, told_at, failed_at FROM alarms WHERE coalesce(job_id, '') = ? AND subject = ?"
    return Told(*row) if (row := db.one(sql, [job_id or "", subject])) else None


def put(db: Database, job_id: str | None, subject: str, told: Told) -> None:
    db.execute("REPLACE INTO alarms VALUES (?, ?, ?, ?, ?)", [job_id, subject, told.word, told.told_at, told.failed_at])


def raised(db: Database, job_id: str) -> list[str]:
    """The subjects of a job that the person believes to be failing."""
    rows = db.all("SELECT subject FROM alarms WHERE job_id = ? AND word != 'recovered'", [job_id])
    return [subject for (subject,) in rows]


def forget(db: Database, job_id: str, subject: str) -> None:
    db.execute("DELETE FROM alarms WHERE job_id = ? AND subject = ?", [job_id, subject])
