"""Whether a job works, and telling the person when that changes."""

from hexclaw_mcp import limits
from hexclaw_mcp.home import Home
from hexclaw_mcp.models import Job
from hexclaw_mcp.runner import notices
from hexclaw_mcp.store import jobs, repairs, wake_ups
from hexclaw_mcp.zones import minute


def succeeded(home: Home, job: Job) -> None:
    if job.failing_since is not None and (job.alerted_at or 0) >= job.failing_since:
        notices.alert(home, job, "recovered", since=minute(job.failing_since, job.spec.timezone))
    jobs.update(home.db, job.id, last_success_at=home.now(), last_error=None, failing_since=None, failures=0)


def failed(home: Home, job: Job, error: str) -> Job:
    """Count a failure, and give the job as it now stands."""
    since = job.failing_since or home.now()
    jobs.update(home.db, job.id, last_error=error, failures=job.failures + 1, failing_since=since)
    return jobs.find(home.db, job.id)


def alert_if_due(home: Home, job: Job, *, scheduled: bool) -> None:
    """A job that will not run again for days, or only when triggered, cannot wait for a third failure."""
    last_chance = job.next_due is None or job.next_due > home.now() + 2 * limits.DAY
    if job.failures < limits.FAILURES_BEFORE_ALERT and not (scheduled and last_chance):
        return
    # What is under way without the person ends soon, and alerts then unless it has mended the job.
    repair = repairs.open_for(home.db, job.id)
    status = repair.status if repair else None
    commanded = repair and any(held.repair_id == repair.id for held in wake_ups.held_by_runner(home.db))
    if not (job.recheck_at or status == "running" or commanded):
        alert(home, job, notices.wording(job, f"repair_{status}") if status in ("waiting", "unconfirmed") else "")


def alert(home: Home, job: Job, more: str) -> bool:
    """False if the person was told too recently."""
    now = home.now()
    if job.alerted_at is not None and abs(now - job.alerted_at) < limits.ALERT_COOL_DOWN_S:
        return False
    jobs.update(home.db, job.id, alerted_at=now)
    since = minute(job.failing_since or now, job.spec.timezone)
    error = f"{job.last_error or ''}\n{more}".strip()
    notices.alert(home, job, "failing", count=job.failures, since=since, error=error)
    return True
