"""Confirm, update and delete a job."""

from collections.abc import Callable
from functools import partial

from hexclaw_mcp import environment, permissions
from hexclaw_mcp.app import drafting
from hexclaw_mcp.app.answers import Answer, Status, about_job, compile_patiently
from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.listing import view_of
from hexclaw_mcp.app.planning import Request
from hexclaw_mcp.compiler.ladder import NeedsScript
from hexclaw_mcp.compiler.progress import Progress, unheard
from hexclaw_mcp.errors import NeedsInfo, Refusal
from hexclaw_mcp.home import Home
from hexclaw_mcp.models import Change, Job
from hexclaw_mcp.runner import changes, graph, repairing
from hexclaw_mcp.schedules.triggers import WEBHOOK
from hexclaw_mcp.store import decisions, deliveries, jobs

_BEING_PROVED = "The repair is now being tried, and goes live if it passes. The inbox will say how it went."


def to_confirm(job: Job) -> list[str]:
    """What confirming this job now would allow."""
    if job.status == "draft":
        return permissions.additions(None, job.spec)
    if not job.pending:
        return []
    # Only the repair of a script that posts is held without adding anything.
    return permissions.additions(job.spec, job.pending.spec) or ["send POST requests from a repaired script"]


def confirm_job(app: App, reference: str, check: Callable[[Job], None] = lambda job: None) -> Answer:
    """`check` sees the job in the transaction that confirms it, and may refuse."""
    home, db = app.home, app.home.db
    job = jobs.find(db, reference)
    try:
        with db.transaction():
            job = jobs.find(db, job.id)
            check(job)
            to_prove = _confirm(home, job)
    except Refusal as refusal:
        decisions.log(db, job.id, "refused", str(refusal), home.now())
        raise
    answer = _wake_and_answer(app, jobs.find(db, job.id).status, job.id)
    return answer.model_copy(update={"note": _BEING_PROVED}) if to_prove else answer


def _confirm(home: Home, job: Job) -> bool:
    """True if it was a repair, which the runner is yet to prove."""
    if job.status == "draft" or job.pending:
        decisions.log(home.db, job.id, "confirmed", "; ".join(to_confirm(job)), home.now())
    to_prove = repairing.confirm(home, job)
    if job.status == "draft":
        changes.activate(home, job)
    elif job.pending and not to_prove:
        repairing.give_way(home, job, job.pending)
        changes.apply(home, job, job.pending)
    environment.save(home)
    return to_prove


def _wake_and_answer(app: App, status: Status, job_id: str, trial: int | None = None) -> Answer:
    app.wake_runner()
    job = jobs.find(app.home.db, job_id)
    if (job.status, job.schedule) == ("active", WEBHOOK):
        app.runner.await_listener()
    return about_job(app, status, job_id, trial)


def update_job(
    app: App,
    reference: str,
    request: Request,
    paused: bool | None = None,
    version: int | None = None,
    progress: Progress = unheard,
) -> Answer:
    job = jobs.find(app.home.db, reference)
    if paused is not None and job.status == "draft":
        raise Refusal(f"Job {job.name!r} is a draft, which does not run. Confirm it first.")
    if version is not None:
        if request.script:
            raise Refusal("Pass `script` or `version`, not both.")
        request = request.model_copy(update={"script": jobs.version(app.home.db, job, version).script})
    try:
        cleaned = drafting.clean(app.home, request)
    except NeedsInfo as doubt:
        return Answer(status="needs_info", questions=doubt.questions)
    work = partial(_update, app, job, cleaned, paused, version)
    return compile_patiently(app, (job.id, repr(cleaned.request), paused), work, progress)


def _update(
    app: App,
    before: Job,
    cleaned: drafting.Cleaned,
    paused: bool | None,
    version: int | None,
    progress: Progress,
) -> Answer | NeedsScript:
    home, db = app.home, app.home.db
    base = _base(home, before, cleaned.request)
    draft = drafting.draft(app, cleaned, progress, before, base)
    if isinstance(draft, NeedsScript):
        return draft
    progress("persisting", "saving the update")
    with db.transaction():
        job = jobs.find(db, before.id)
        if job.stored_spec != before.stored_spec or (job.status == "draft") != (before.status == "draft"):
            raise Refusal(f"Job {job.name!r} was changed by someone else meanwhile. Look at it, and try again.")
        change, trial = draft.save(home, job.id, f"rolled back to version {version}" if version else "edited")
        if change.edition and version:
            change.edition.author = "rollback"
        elif change.edition and change.edition.script == jobs.version(db, job).script:
            change.edition = None
        elif base.edition and (not change.edition or change.edition.script == base.edition.script):
            change.edition = base.edition
        change.paused = base.paused if paused is None else paused
        if base.spec != job.spec or base.edition:
            jobs.update(db, job.id, pending=None)
        waits = _apply_or_hold(home, job, change)
    return _wake_and_answer(app, "draft" if waits else "updated", job.id, trial)


def _base(home: Home, job: Job, request: Request) -> Change:
    """An edit builds on the person's update that waits, so that none of it is lost. A bare pause leaves it waiting."""
    waiting = None if request == Request() or repairing.is_pending(home, job) else job.pending
    return waiting or Change(spec=job.spec)


def _apply_or_hold(home: Home, job: Job, change: Change) -> bool:
    """True if the change waits for confirmation."""
    repairing.give_way(home, job, change)
    if job.status == "draft":
        if change.edition and not job.has_own_memory:
            jobs.forget(home.db, job.id)
    elif permissions.additions(job.spec, change.spec):
        jobs.update(home.db, job.id, pending=change.model_dump_json())
        return True
    changes.apply(home, job, change)
    return job.status == "draft"


def delete_job(app: App, reference: str) -> Answer:
    db = app.home.db
    with db.transaction():
        job = jobs.find(db, reference)
        graph.check_unfollowed(app.home, job)
        view, unsent = view_of(app, job), deliveries.count_unsent(db, job.id)
        jobs.delete(db, job.id)
    note = f"{unsent} message(s) that had not reached their target yet will not be sent." if unsent else None
    return Answer(status="deleted", job=view, note=note)
