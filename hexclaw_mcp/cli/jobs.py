"""Look at jobs, run one, and read the inbox."""

import sys

import click

from hexclaw_mcp import delivery
from hexclaw_mcp.app import App, listing
from hexclaw_mcp.app.views import RunView
from hexclaw_mcp.cli import text
from hexclaw_mcp.cli.context import job_argument, pass_app
from hexclaw_mcp.cli.output import Exit, json_option, print_answer, quoted
from hexclaw_mcp.core.strings import lines, paragraphs

JOBS_SHOWN = 100


@click.command()
@click.argument("query", required=False)
@click.option("--all", "everything", is_flag=True, help=f"Not only the first {JOBS_SHOWN}.")
@json_option
@pass_app
def jobs(app: App, query: str | None, everything: bool, as_json: bool) -> None:
    """List the jobs, failing ones first. QUERY is looked for in their names and requests."""
    app.revive_runner()
    listed = listing.list_jobs(app, query, size=sys.maxsize - 1 if everything else JOBS_SHOWN)
    print_answer(listed, text.job_list(listed), as_json)


@click.command()
@job_argument
@click.option("--run", "run_id", type=int, metavar="ID", help="One run: its result, its logs and what the pages held.")
@click.option("--script", is_flag=True, help="The script alone, fit to save and edit.")
@click.option("--versions", is_flag=True, help="The script's versions, and what the latest changed.")
@click.option("--version", type=int, metavar="NUMBER", help="An earlier version, for --script or --versions.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="How many runs.")
@json_option
@pass_app
def show(
    app: App, job: str, run_id: int | None, script: bool, versions: bool, version: int | None, limit: int, as_json: bool
) -> None:
    """Show a job with its runs, errors and deliveries. JOB is an id or a name."""
    from hexclaw_mcp.app import inspections

    if script or versions or version is not None:
        shown = inspections.show_script(app, job, version)
        print_answer(shown, text.versions(shown) if versions else shown.script.removesuffix("\n"), as_json)
        return
    found = inspections.inspect_job(app, job, run_id, limit)
    if run_id is not None and found.run:
        pages = (f"Page:\n{quoted(str(page))}" for page in found.pages)
        head = f"Run {run_id} at {text.minute(found.run.started_at)}"
        print_answer(found, paragraphs(f"{head}: {text.run(found.run)}", *pages), as_json)
    else:
        print_answer(found, text.inspection(found), as_json)


@click.command()
@job_argument
@click.option("--dry-run", is_flag=True, help="Keep nothing, deliver nothing, and stop at a POST.")
@json_option
@pass_app
def run(app: App, job: str, dry_run: bool, as_json: bool) -> None:
    """Run a job now and wait for it. It counts like a scheduled run."""
    from hexclaw_mcp.app import manual_runs

    ran = manual_runs.run_job(app, job, dry_run)
    report_run({"run": ran}, ran, as_json)


def report_run(result: object, ran: RunView, as_json: bool) -> None:
    print_answer(result, f"{f'Run {ran.id}' if ran.id else 'Dry run'}: {text.run(ran)}", as_json)
    if ran.status == "error":
        sys.exit(Exit.RUN_FAILED)


@click.command()
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True)
@click.option("--recent", is_flag=True, help="The newest messages, read or not. Marks nothing.")
@json_option
@pass_app
def inbox(app: App, limit: int, recent: bool, as_json: bool) -> None:
    """Show the unread results and alerts, oldest first, and mark them read."""
    messages = (delivery.recent_messages if recent else delivery.read_inbox)(app.home, limit)
    unread = delivery.unread_count(app.home)
    shown = [
        f"{text.minute(it.created_at)}  {it.kind} from {it.job}\n{quoted(lines(it.title, it.content))}"
        for it in messages
    ]
    words = paragraphs(*shown, unread and f"{unread} still unread.") or "No unread messages."
    print_answer({"messages": messages, "unread": unread}, words, as_json)
