"""What creating, updating and confirming a job answer."""

from collections.abc import Callable
from typing import Literal

from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.listing import view_of
from hexclaw_mcp.app.views import JobView, RunView, View, run_view
from hexclaw_mcp.compiler.ladder import NeedsScript
from hexclaw_mcp.compiler.progress import Progress
from hexclaw_mcp.compiler.survey import PageOutline
from hexclaw_mcp.errors import NeedsInfo
from hexclaw_mcp.store import jobs, runs

Status = Literal[
    "draft", "updated", "needs_script", "needs_info", "compiling",
    "active", "paused", "done", "listed", "deleted", "ran",
]  # fmt: skip


class Answer(View):
    status: Status
    job: JobView | None = None
    trial: RunView | None = None
    script: str | None = None
    guide: str | None = None
    pages: list[PageOutline] | None = None
    questions: list[str] | None = None
    jobs: list[JobView] | None = None
    run: RunView | None = None
    note: str | None = None


def about_job(app: App, status: Status, job_id: str, trial_id: int | None = None) -> Answer:
    db = app.home.db
    job = jobs.find(db, job_id)
    trial = runs.get(db, trial_id) if trial_id else None
    return Answer(
        status=status,
        job=view_of(app, job),
        trial=run_view(trial, job.spec.timezone) if trial else None,
        script=jobs.version(db, job).script,
    )


def compile_patiently(
    app: App, key: object, work: Callable[[Progress], Answer | NeedsScript], progress: Progress
) -> Answer:
    try:
        answer = app.flights.join(key, work, app.patience_s, progress)
    except NeedsInfo as doubt:
        return Answer(status="needs_info", questions=doubt.questions)
    if isinstance(answer, NeedsScript):
        return Answer(status="needs_script", guide=answer.guide, pages=answer.pages)
    return answer or Answer(status="compiling")
