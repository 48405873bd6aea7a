"""What is known of the sites that jobs read: which sources fail, and which hosts have asked for a rest."""

from collections.abc import Mapping
from dataclasses import dataclass

from hexclaw_mcp.store.database import Database


@dataclass(frozen=True, slots=True)
class FailingSource:
    url: str
    error: str
    since: float
    failures: int


def failing(db: Database, job_id: str) -> list[FailingSource]:
    rows = db.all("SELECT url, error, since, failures FROM failing_sources WHERE job_id = ? ORDER BY url", [job_id])
    return [FailingSource(*row) for row in rows]


def set_failing(db: Database, job_id: str, sources: list[FailingSource]) -> None:
    db.execute("DELETE FROM failing_sources WHERE job_id = ?", [job_id])
    db.execute_many(
        "INSERT INTO failing_sources VALUES (?, ?, ?, ?, ?)",
        [(job_id, source.url, source.error, source.since, source.failures) for source in sources],
    )


def resting(db: Database, now: float) -> dict[str, float]:
    return dict(db.execute("SELECT host, until FROM resting_hosts WHERE until > ?", [now]))


def rest(db: Database, hosts: Mapping[str, float], now: float) -> None:
    db.execute("DELETE FROM resting_hosts WHERE until <= ?", [now])
    db.execute_many(
        "REPLACE INTO resting_hosts VALUES (?, ?, ?)", [(host, now, until) for host, until in hosts.items()]
    )
