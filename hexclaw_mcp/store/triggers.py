"""What starts the jobs that have no ticks: webhook calls, and the results of the jobs that they follow."""

from hexclaw_mcp.core import limits
from hexclaw_mcp.store.database import Database


def has_call(db: Database, job_id: str, key: str) -> bool:
    return db.one("SELECT 1 FROM webhook_calls WHERE job_id = ? AND key = ?", [job_id, key]) is not None


def count_calls(db: Database, job_id: str, start: float, end: float) -> int:
    sql = "SELECT count(*) FROM webhook_calls WHERE job_id = ? AND at > ? AND at <= ?"
    return int(db.value(sql, [job_id, start, end]))


def add_call(db: Database, job_id: str, key: str | None, now: float) -> None:
    db.insert("webhook_calls", job_id=job_id, key=key, at=now)
    db.execute(
        """DELETE FROM webhook_calls WHERE job_id = :job
        AND at < (SELECT at FROM webhook_calls WHERE job_id = :job ORDER BY at DESC LIMIT 1 OFFSET :kept)""",
        {"job": job_id, "kept": limits.WEBHOOK_KEYS_KEPT},
    )


def add_input(db: Database, job_id: str, upstream_id: str, round: int, result: str) -> None:
    db.execute("INSERT OR REPLACE INTO inputs VALUES (?, ?, ?, ?)", [job_id, upstream_id, round, result])


def inputs(db: Database, job_id: str, round: int | None) -> dict[str, list[str]]:
    """The results that a job holds, of one round or of all, by whose they are and newest first."""
    held: dict[str, list[str]] = {}
    sql = "SELECT upstream_id, result FROM inputs WHERE job_id = ? AND round = coalesce(?, round) ORDER BY round DESC"
    for upstream_id, result in db.all(sql, [job_id, round]):
        held.setdefault(upstream_id, []).append(result)
    return held


def trim_inputs(db: Database, job_id: str, upstream_id: str) -> int:
    """Gives how many of the oldest had to go."""
    return db.execute(
        """DELETE FROM inputs WHERE rowid IN (
            SELECT rowid FROM (
                SELECT rowid, row_number() OVER newest AS place, sum(length(result)) OVER newest AS total
                FROM inputs WHERE job_id = ? AND upstream_id = ? WINDOW newest AS (ORDER BY round DESC)
            ) WHERE place > ? OR total > ?
        )""",
        [job_id, upstream_id, limits.TRIGGER_BACKLOG, limits.STATE_BYTES],
    ).rowcount


def use_inputs(db: Database, job_id: str, round: int | None) -> None:
    """Earlier rounds go too: one of their jobs was silent, so they will never be complete."""
    db.execute("DELETE FROM inputs WHERE job_id = ? AND round <= coalesce(?, round)", [job_id, round])
