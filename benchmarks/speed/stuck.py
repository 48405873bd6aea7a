"""A healthy job that ticks every second beside 200 jobs stuck on a site that never answers."""

import time

from benchmarks.speed.bench import Row, pss_mb
from benchmarks.speed.lateness import unix
from harness.scripts import SILENT

JOBS = 200


def measure(bench):
    for case, ports in (("one site", bench.spare_ports[:1]), ("50 sites", bench.spare_ports)):
        installation = bench.installation(case)
        bench.tell_site("/log")
        with installation.connect() as chat:
            tick = int(time.time()) + 15
            for number in range(JOBS):
                url = f"http://127.0.0.1:{ports[number % len(ports)]}/stuck/{number}"
                script = f'if now()["unix"] >= {tick}:\n    http_get("{url}")\n{SILENT}'
                chat.start(script, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(tick)))
            healthy = chat.start(f'http_get("{bench.url("/healthy")}")\n{SILENT}', "@every 1s")
            assert time.time() < tick
            memory = 0
            while time.time() < tick + 10.5:
                time.sleep(0.5)
                memory = max(memory, pss_mb(installation.runner()))
            due = [unix(run["scheduled_for"]) for run in chat.runs(healthy) if run["status"] != "skipped"]
        arrived = [at for path, at, _ in bench.tell_site("/log") if path == "/healthy"][1:]
        installation.close()
        yield Row(f"{case}: its worst delay, ms", max(at - tick for tick, at in zip(due, arrived, strict=False)) * 1000)
        yield Row(f"{case}: peak memory, PSS in MB", memory)
