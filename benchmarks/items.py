"""Time the items and points of a home that has a thousand of each, and of one that has a million.

    python -m benchmarks.items [SIZE ...]

Items come 20 to a run from 10 jobs, over two years, with 30 words each. The points are one series over the same years.
Each figure is the median of 9, in milliseconds of this process's CPU time, so waiting for the disk is left out.
"""

import random
import statistics
import sys
import time
import tracemalloc
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.clock import Clock
from harness.scripts import SILENT
from harness.world import World
from hexclaw_mcp.app import items as history
from hexclaw_mcp.app import lifecycle, transfer
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core import limits
from hexclaw_mcp.core.items import Item, Point, as_text
from hexclaw_mcp.core.outcomes import Outcome
from hexclaw_mcp.jobs.results import add_items
from hexclaw_mcp.runner.commit import commit
from hexclaw_mcp.sandbox import Sandbox
from hexclaw_mcp.store import items, runs, series

SPAN = 730 * limits.DAY
WORDS = [f"w{number}" for number in range(10_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
chance = random.Random(0)


def story():
    words = chance.choices(WORDS, cum_weights=ZIPF, k=29)
    title = " ".join(words[:8]) + (" 港口渡轮" if chance.random() < 0.05 else " news")
    return Item(title, f"https://example.com/{chance.getrandbits(64):x}", " ".join(words[8:]))


def fill(home, jobs, size):
    db, start = home.db, home.now() - SPAN
    for first in range(0, size, 10_000):
        with db.transaction():
            series_id = series.named(db, jobs[0], "price", "$")
            for number in range(first, min(first + 10_000, size)):
                at = start + SPAN * number / size
                series.add(db, series_id, at, chance.randrange(10**6))
                if number % 20 == 0:
                    add_items(db, jobs[number // 20 % 10], at, [story() for _ in range(20)])


def commit_run(home, job_id):
    found = [story() for _ in range(20)]
    with home.db.transaction():
        run_id = runs.add(home.db, job_id, "manual", "running", home.now(), version=1)
        commit(home, run_id, Outcome("success", content=as_text(found), items=found, points=[Point("price", 1, "$")]))


def report(label, work, times=9):
    spent = []
    for _ in range(times):
        started = time.process_time()
        work()
        spent.append((time.process_time() - started) * 1000)
    print(f"{statistics.median(spent):12,.1f}  {label}", flush=True)


def measure(folder, size, sandbox):
    clock = Clock()
    home = Home(folder / "home", clock)
    world = World(home, clock, sandbox)
    with world.connect() as chat:
        jobs = [items.Reporter(chat.start(SILENT, "@yearly", name=name), name) for name in "abcdefghij"]
    fill(home, jobs, size)
    home.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    print(f"\n{size:,} items and as many points: {home.db.path.stat().st_size / 1e6:,.0f} MB")
    middle = history.list_items(home, until="1 year ago").next_cursor
    for asked in (
        {}, {"job": "a"}, {"since": "7d"}, {"until": "1 year ago"}, {"job": "a", "since": "1y", "until": "1mo"},
        {"cursor": middle}, {"query": "w0"}, {"query": "w9000"}, {"query": "w50 w60"}, {"query": "渡轮"},
        {"query": "w0", "job": "a", "since": "1y", "until": "1mo"}, {"query": "news 渡轮"},
    ):  # fmt: skip
        report(f"list_items {asked}", partial(history.list_items, home, **asked))
    for since in (None, "1y", "7d"):
        report(f"read_series since {since}", partial(history.read_series, home, "a", since=since))
    limits.ITEMS_KEPT = limits.POINTS_KEPT = 2 * size
    report("commit a run of 20 items and a point", partial(commit_run, home, jobs[0].job_id))
    limits.ITEMS_KEPT = limits.POINTS_KEPT = size
    report("the same at the limit, so that it trims as many", partial(commit_run, home, jobs[0].job_id))
    report("delete a job", lambda: lifecycle.delete_job(world.app, jobs.pop().job_id))

    file, other = folder / "export.jsonl", World(Home(folder / "other", clock), clock, sandbox)
    report("export, once", partial(transfer.export, home, file, str), 1)
    report("import, once", partial(transfer.import_file, other.app, file, str), 1)
    assert history.list_items(other.home).total == size
    tracemalloc.start()
    transfer.export(home, file, str)
    print(f"{tracemalloc.get_traced_memory()[1] / 1e6:12,.1f}  MB of Python's memory at the peak of an export")
    tracemalloc.stop()


if __name__ == "__main__":
    with Sandbox() as sandbox:
        for size in map(int, sys.argv[1:] or (1000, 1_000_000)):
            with TemporaryDirectory() as scratch:
                measure(Path(scratch), size, sandbox)
