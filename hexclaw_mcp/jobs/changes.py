"""Put a change into effect, inside the caller's transaction."""

from hexclaw_mcp import delivery
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.job import Change, Edition, Job
from hexclaw_mcp.jobs import graph
from hexclaw_mcp.jobs.ticks import first_due
from hexclaw_mcp.sandbox import merged
from hexclaw_mcp.store import jobs, repairs


def apply(home: Home, job: Job, change: Change) -> None:
    db, old, new = home.db, job.spec, change.spec
    graph.check(home, job.id, new)
    if change.edition:
        install(home, job.id, change.edition)
        if new.schedule == old.schedule:
            repairs.requeue_calls(db, job, home.now())
    if change.edition or new != old:
        jobs.update(db, job.id, name=new.name, spec=new.model_dump_json(), pending=None)
        delivery.retarget(home, job.id, new.deliver + new.alert_to)
    job = jobs.find(db, job.id)
    retimed = (new.ticks, new.anchor) != (old.ticks, old.anchor)
    if change.paused:
        if job.status == "active" or retimed:
            jobs.update(db, job.id, status="paused", next_due=None, recheck_at=None)
    elif (job.status == "paused" and change.paused is False) or (retimed and job.status in ("active", "done")):
        activate(home, job)


def install(home: Home, job_id: str, edition: Edition) -> int:
    """Make an edition the job's current version."""
    jobs.keep_spec_with_version(home.db, job_id)
    version = jobs.add_version(home.db, job_id, edition, home.now())
    jobs.remember(home.db, job_id, merged(jobs.memory(home.db, job_id), edition.memory))
    jobs.update(home.db, job_id, breakages=0, recheck_at=None)
    if edition.trial_run:
        jobs.update(home.db, job_id, good_run=edition.trial_run)
    return version


def activate(home: Home, job: Job) -> None:
    graph.check(home, job.id, job.spec)
    if job.status != "active" and jobs.count_active(home.db) >= (quota := home.settings.max_active_jobs):
        raise Refusal(
            f"The limit of {quota} active jobs is reached. Pause or delete one, "
            f"or raise max_active_jobs in {home.config}."
        )
    jobs.update(home.db, job.id, status="active", next_due=first_due(job.spec, home.now()))
