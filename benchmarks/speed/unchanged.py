"""A run over a source that has not changed, beside one over a source that has (median of nine).

The runs are scheduled, since a manual one always downloads the page.
"""

import time
from statistics import median

from benchmarks.speed.bench import Row
from harness.processes import eventually
from harness.scripts import watcher


def measure(bench):
    feed = watcher(bench.url("/feed")).replace('select(resp["body"], "h2 a")', 'feed_parse(resp["body"])')
    feed = feed.replace('"href"', '"id"').replace('story["text"]', 'story["title"]')
    with bench.installation().connect() as chat:
        for name, script in (("feed of 100 entries", feed), ("page", watcher(bench.url("/same")))):
            job = chat.start(script, "@yearly")
            changed, unchanged = (costs(bench, chat, job, publish) for publish in (True, False))
            for index, unit in enumerate(("ms", "bytes downloaded")):
                yield Row(f"{name}, {unit}", unchanged[index], "changed", changed[index])


def costs(bench, chat, job, publish):
    def once():
        if publish:
            bench.tell_site("/publish")
        chat.update_job(job=job, schedule=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 2)))
        eventually(lambda: chat.job(job)["status"] == "done")
        run = chat.runs(job)[-1]
        assert (run["status"], bool(run["content"])) == ("success", publish)
        return run["duration_ms"], bench.tell_site("/log")[-1][2]

    return [median(values) for values in zip(*(once() for _ in range(9)), strict=True)]
