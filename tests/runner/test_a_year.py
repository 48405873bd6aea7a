"""A year of ticks, sleeps, restarts and clock changes, against an oracle that shares no code with the runner."""

import random
from bisect import bisect_right
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim

from harness.scripts import SILENT

HOUR, DAY = 3600, 86400
JOBS = [
    ("30 2 * * *", "America/New_York"),
    ("30 1 * * *", "Europe/London"),
    ("0 9 * * 1-5", "Asia/Shanghai"),
    ("15 3,15 * * *", "Australia/Lord_Howe"),
    ("0 0 13 * 5", "Asia/Kolkata"),
    ("@every 17h", "UTC"),
]


class Oracle:
    def __init__(self, schedule, zone, start, catch_up):
        if schedule.startswith("@every"):
            self.ticks = [start + 17 * HOUR * n for n in range(1, 1000)]
        else:
            moments = CronSim(schedule, datetime.fromtimestamp(start, ZoneInfo(zone)))
            self.ticks = [moment.timestamp() for moment in islice(moments, 1000)]
        self.catch_up, self.ran, self.missed = catch_up, set(), 0

    def between(self, start, end):
        return self.ticks[bisect_right(self.ticks, start) : bisect_right(self.ticks, end)]

    def awake(self, start, end):
        self.ran.update(self.between(start, end))

    def away(self, start, end):
        if passed := self.between(start, end):
            period = self.ticks[bisect_right(self.ticks, end)] - passed[-1]
            if self.catch_up or end - passed[-1] < max(120, min(period / 2, 2 * HOUR)):
                self.ran.add(passed.pop())
            self.missed += len(passed)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_year_runs_each_tick_once_or_records_it_as_missed(world, chat, seed):
    rng, clock = random.Random(seed), world.clock
    oracles = {}
    for index, (schedule, zone) in enumerate(JOBS):
        catch_up = (index + seed) % 2 == 0
        job = chat.start(SILENT, schedule, timezone=zone, catch_up=catch_up)
        oracles[job] = Oracle(schedule, zone, clock(), catch_up)
    history = {job: {} for job in oracles}

    def live(seconds, move, account):
        start = clock()
        move(seconds)
        for oracle in oracles.values():
            account(oracle, start, clock())

    def stop_runner(seconds):
        clock.advance(seconds)
        world.runner.restart()
        world.runner.drain()

    for _month in range(12):
        month_end = clock() + 30.5 * DAY
        while clock() < month_end:
            live(rng.randrange(DAY, 3 * DAY), world.wait, Oracle.awake)
            event = rng.random()
            if event < 0.2:
                setback = rng.randrange(60, 20 * HOUR)
                world.sleep(-setback)
                live(setback, world.wait, Oracle.awake)
            else:
                gap = rng.choice([rng.randrange(60, 3 * HOUR), rng.randrange(HOUR, 14 * HOUR), rng.randrange(5 * DAY)])
                live(gap, world.sleep if event < 0.7 else stop_runner, Oracle.away)
        for job, runs in history.items():
            runs.update({run["id"]: run for run in chat.runs(job)})

    for job, oracle in oracles.items():
        runs = history[job].values()
        ran = [datetime.fromisoformat(run["scheduled_for"]).timestamp() for run in runs if run["status"] == "success"]
        assert sorted(ran) == sorted(oracle.ran)
        assert sum(run["count"] for run in runs if run["status"] == "skipped") == oracle.missed > 0
