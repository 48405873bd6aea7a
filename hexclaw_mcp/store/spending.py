"""What unattended work has used of each daily allowance."""

from typing import Literal

from hexclaw_mcp.store.database import Database

Allowance = Literal["daily_token_budget", "agent_runs_per_day"]


def used(db: Database, day: str, allowance: Allowance) -> int:
    return int(db.value("SELECT used FROM spending WHERE day = ? AND allowance = ?", [day, allowance]) or 0)


def spend(db: Database, day: str, allowance: Allowance, amount: int) -> None:
    db.execute(
        "INSERT INTO spending VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET used = used + excluded.used",
        [day, allowance, amount],
    )


def claim_alert(db: Database, day: str, allowance: Allowance) -> bool:
    """True once a day for each allowance."""
    sql = "INSERT INTO spending VALUES (?, ?, 0, 1) ON CONFLICT DO UPDATE SET alerted = 1 WHERE NOT alerted"
    return db.execute(sql, [day, allowance]).rowcount == 1
