"""Jobs that follow other jobs."""

import json
from collections.abc import Iterator

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.home import Home
from hexclaw_mcp.limits import TRIGGER_BACKLOG
from hexclaw_mcp.models import Job, Spec
from hexclaw_mcp.runner import health, notices
from hexclaw_mcp.schedules.triggers import followed_in
from hexclaw_mcp.store import jobs, runs, triggers


def pass_on(home: Home, job: Job, title: str, content: str) -> None:
    """Queue the next steps in the transaction that commits the result, so a crash neither drops nor repeats one."""
    db = home.db
    for follower in jobs.followers(db, job.id):
        if follower.status != "active":
            continue
        triggers.set_input(db, follower.id, job.id, json.dumps({"title": title, "content": content}))
        results, after = triggers.inputs(db, follower.id), followed_in(follower.schedule)
        if results.keys() >= set(after):
            by_name = json.dumps({jobs.find(db, each).name: json.loads(results[each]) for each in after})
            trigger = by_name if len(after) > 1 else results[job.id]
            _queue(home, follower, trigger)
            triggers.clear_inputs(db, follower.id)


def _queue(home: Home, job: Job, trigger: str) -> None:
    now = home.now()
    if runs.count_unfinished(home.db, job.id) < TRIGGER_BACKLOG:
        runs.enqueue(home.db, job.id, "trigger", now, scheduled_for=now, trigger=trigger)
    else:
        runs.skip(home.db, job.id, now, 1, "overlap", now)
        health.alert(home, job, notices.wording(job, "backlog", limit=TRIGGER_BACKLOG))


def upstream(home: Home, spec: Spec) -> Iterator[Job]:
    """Every job that this one follows, however far back, the nearest first."""
    ids = list(spec.after)
    for job_id in ids:
        if job := jobs.get(home.db, job_id):
            yield job
            ids += [each for each in followed_in(job.schedule) if each not in ids]


def check(home: Home, job_id: str | None, spec: Spec) -> None:
    if missing := [each for each in spec.after if not jobs.get(home.db, each)]:
        raise Refusal(f"It follows job {missing[0]}, which is not here. Give it another schedule.")
    if any(job.id == job_id for job in upstream(home, spec)):
        raise Refusal(f"That would make a cycle: {spec.name!r} would end up following itself. Follow another job.")
    names = [jobs.find(home.db, each).name for each in spec.after]
    if len(set(names)) < len(names):
        raise Refusal("Two of the jobs that it follows share a name, by which trigger() tells them apart. Rename one.")


def check_unfollowed(home: Home, job: Job) -> None:
    if followers := jobs.followers(home.db, job.id):
        names = ", ".join(f"{follower.name!r} ({follower.id})" for follower in followers)
        raise Refusal(f"Job {job.name!r} is followed by {names}. Delete those first, or give them another schedule.")
