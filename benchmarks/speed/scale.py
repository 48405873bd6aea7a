"""1,000 jobs with full history, beside ourselves with 30 (milliseconds)."""

from benchmarks.speed.bench import Row, median_ms, percentile
from benchmarks.speed.lateness import lateness
from harness.scripts import watcher
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.limits import RUNS_KEPT


def measure(bench):
    small, large = (costs(bench, jobs) for jobs in (30, 1000))
    for what in large:
        yield Row(what, large[what], "30 jobs", small[what])


def costs(bench, count):
    installation = bench.installation(f"home-{count}")
    with installation.connect() as chat:
        job = fill(bench, installation, chat, count)[count // 2]
        found = {"list_jobs": median_ms(chat.list_jobs), "inspect_job": median_ms(lambda: chat.inspect_job(job=job))}
        starts, _ = lateness(bench, chat)
    installation.close()
    return found | {"tick lateness, median": percentile(starts, 0.5), "the same, 99th": percentile(starts, 0.99)}


def fill(bench, installation, chat, count):
    """Each job runs once for real, and that run is then copied until its history is full."""
    jobs = [
        chat.start(watcher(bench.url(f"/news/{n}")), f"{n % 60} {n % 24} 1 7 *", name=f"job {n}") for n in range(count)
    ]
    bench.tell_site("/publish")
    for job in jobs:
        chat.run_job(job=job)
    db, copied = Home(installation.path).db, "job_id, status, version, started_at, duration_ms, title, content"
    for _ in range(RUNS_KEPT - 1):
        db.execute(f"INSERT INTO runs (origin, {copied}) SELECT 'tick', {copied} FROM runs WHERE origin = 'manual'")
    return jobs
