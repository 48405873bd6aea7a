"""Sustained runs of the 53 KB page job, when 2,000 are due every second."""

import time

import psutil

from benchmarks.speed.bench import Row, cpu_s
from harness.scripts import watcher
from hexclaw_mcp.config.home import Home

JOBS = 2000
SECONDS = 20


def measure(bench):
    installation = bench.installation()
    with installation.connect() as chat:
        scripts = (watcher(bench.url(f"/news/{number}")) for number in range(JOBS))
        drafts = [chat.create_job(prompt="Watch", schedule="@every 1s", script=script) for script in scripts]
        for draft in drafts:
            chat.confirm_job(job=draft["job"]["id"])
    runner, db = installation.runner(), Home(installation.path).db

    def meters():
        done = db.value("SELECT count(*) FROM runs WHERE origin = 'tick' AND status = 'success'")
        return done, sum(runner.cpu_times()[:2]), cpu_s(runner)

    time.sleep(5)
    before = meters()
    time.sleep(SECONDS)
    runs, own, total = ((after - earlier) / SECONDS for after, earlier in zip(meters(), before, strict=True))
    yield Row("runs a second", runs)
    yield Row("cores used by the runner", own, f"of {psutil.cpu_count()}")
    yield Row("cores used by its workers", total - own)
