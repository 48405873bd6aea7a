"""The list of jobs, and what else is waiting."""

from contextlib import suppress

from hexclaw_mcp import delivery
from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.views import JobView, View, job_view
from hexclaw_mcp.config import environment, vault
from hexclaw_mcp.config.install.services import service_for
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.job import Job
from hexclaw_mcp.core.zones import iso
from hexclaw_mcp.runner import absence, distress
from hexclaw_mcp.store import jobs, wake_ups
from hexclaw_mcp.store.database import DatabaseError

PAGE_SIZE = 30


class RunnerView(View):
    running: bool
    pid: int | None = None
    started_at: str | None = None
    starts_at_login: bool
    ends_with_client: bool


class JobList(View):
    jobs: list[JobView]
    next_cursor: str | None
    runner: RunnerView
    targets: list[str]
    secrets: list[str]
    unread: int
    wake_ups: int
    troubles: list[str]


def view_of(app: App, job: Job) -> JobView:
    return job_view(app.home, job, environment.runner_settings(app.home))


def find_job(app: App, reference: str) -> JobView:
    return view_of(app, jobs.find(app.home.db, reference))


def list_jobs(app: App, query: str | None = None, cursor: str | None = None, size: int = PAGE_SIZE) -> JobList:
    home, settings = app.home, environment.runner_settings(app.home)
    if cursor and not (cursor.isdecimal() and len(cursor) < 10):
        raise Refusal("That cursor is not one that list_jobs gave. Leave it out to start again.")
    offset = int(cursor or 0)
    found = jobs.page(home.db, (query or "").strip(), offset, size + 1)
    return JobList(
        jobs=[job_view(home, job, settings) for job in found[:size]],
        next_cursor=str(offset + size) if len(found) > size else None,
        runner=runner_view(app),
        targets=delivery.target_names(home),
        secrets=list(vault.secret_hosts(home)),
        unread=delivery.unread_count(home),
        wake_ups=wake_ups.count(home.db),
        troubles=troubles(app),
    )


def runner_view(app: App) -> RunnerView:
    presence = app.runner.presence()
    return RunnerView(
        running=presence is not None,
        pid=presence.pid if presence else None,
        started_at=iso(presence.started_at, app.home.settings.timezone) if presence else None,
        starts_at_login=service_for(app.home.path).is_installed,
        ends_with_client=bool(presence and presence.ends_with_client),
    )


def troubles(app: App) -> list[str]:
    """What keeps, or has kept, every job from running. It can be asked when the database is the fault."""
    found = [distress.trouble(app.home)]
    with suppress(Refusal, DatabaseError, OSError):
        if not found[0]:
            presence = app.runner.presence()
            found.append(absence.untold(app.home, presence.started_at if presence else None))
    return list(filter(None, found))


def notices(app: App) -> list[str]:
    """Nothing can wake a chat, so every tool result and tool error carries these."""
    home, found = app.home, troubles(app)
    with suppress(Refusal, DatabaseError):
        if ready := wake_ups.count_ready(home.db, home.now()):
            found.append(f"{ready} wake-up(s) waiting: call wake_agent_claim")
        if alerts := delivery.unread_count(home, "alert"):
            found.append(f"{alerts} unread alert(s): call read_inbox")
    return found
