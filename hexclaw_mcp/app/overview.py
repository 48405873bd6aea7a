"""What the page shows: every job with its recent runs, one job's history, and the inbox."""

from hexclaw_mcp import delivery
from hexclaw_mcp.app import inspecting, listing
from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.views import View
from hexclaw_mcp.models import RunStatus
from hexclaw_mcp.store import overview
from hexclaw_mcp.zones import iso

STRIP_RUNS = 20
SHOWN_CHARS = 20_000


class RunMark(View):
    id: int
    status: RunStatus
    started_at: str


class Board(listing.JobList):
    strips: dict[str, list[RunMark]]


class Waiting(View):
    runner: listing.RunnerView
    unread: int


def board(app: App, query: str, size: int) -> Board:
    listed = listing.list_jobs(app, query, size=size)
    strips: dict[str, list[RunMark]] = {job.id: [] for job in listed.jobs}
    zone = app.home.settings.timezone
    for job_id, run_id, status, started_at in overview.recent_runs(app.home.db, list(strips), STRIP_RUNS):
        strips[job_id].append(RunMark(id=run_id, status=status, started_at=iso(started_at, zone)))
    return Board(**dict(listed), strips=strips)


def waiting(app: App) -> Waiting:
    return Waiting(runner=listing.runner_view(app), unread=delivery.unread_count(app.home))


def history(app: App, job: str, size: int) -> inspecting.Inspection:
    inspection = inspecting.inspect_job(app, job, limit=size)
    for run in inspection.runs:
        run.content = run.content and _shortened(run.content)
    return inspection


def inbox(app: App, size: int) -> list[delivery.RecentMessage]:
    messages = delivery.recent_messages(app.home, size)
    for message in messages:
        message.content = _shortened(message.content)
    return messages


def mark_read(app: App, newest_id: int) -> None:
    """A message that arrived after the newest one shown stays unread."""
    overview.mark_inbox_read(app.home.db, newest_id, app.home.now())


def revision(app: App) -> tuple[int, bool]:
    """Changes when there may be something new to show. Ask on one thread, which itself writes nothing."""
    return overview.revision(app.home.db), app.runner.presence() is not None


def _shortened(text: str) -> str:
    return text if len(text) <= SHOWN_CHARS else f"{text[:SHOWN_CHARS]}…"
