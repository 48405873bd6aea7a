"""Whatever happens to a job, the person gets everything that was published after it began, once, and nothing old.

`EDIT_SEEDS=100 pytest tests/jobs/test_any_history.py` tries more histories.
"""

import os
import re
from collections import Counter
from itertools import count, product
from random import Random

import pytest

from tests.connectors.test_mail import mailbox, server  # noqa: F401
from tests.jobs.publishers import Book, Drive, Listings, Mail, Repository
from tests.model_server import writes

HOUR = 3600
STEPS = 30
SEEDS = range(int(os.environ.get("EDIT_FIRST_SEED", "0")), int(os.environ.get("EDIT_SEEDS", "2")))
KINDS = ["page", "feed", "feeds", "GitHub", "Yuque", "Feishu", "mail"]
ONCE_FAILED = [("page", 249), *(("feeds", seed) for seed in (63, 145, 242, 301, 314))]
# It fails on a title that does not end in a number, and a repair takes it out.
BRITTLE = '[int(e["title"].split(" ")[-1]) for e in items]\n'
TELL = 'emit({"status": "success", "data": [e["title"] for e in items]})\n'


class History:
    def __init__(self, world, chat, model, watched, random):
        self.world, self.chat, self.watched, self.random = world, chat, watched, random
        self.numbers, self.extra_hosts, self.log = count(1), count(), []
        self.owed, self.allowed, self.received = set(), set(), Counter()
        self.job, self.followed = None, watched.sources[:2]
        for source in watched.sources:
            self.publish_on(source, 9)
            source.turn_over(set())
        request = self.any_request()
        self.log.append(f"  created: {request}")
        self.job = chat.start(**request, deliver=["chat"])
        if random.random() < 0.3:
            self.log.append("  with a memory from the first release")
            world.home.db.execute(
                """UPDATE memory SET value = json_remove(value, '$.names', '$.key', '$.cursor.newest')
                WHERE key NOT LIKE '%imaps://%'"""
            )
        model.will(lambda _: writes(chat.show_script(job=self.job)["script"].replace(BRITTLE, "")))

    def any_request(self, sources=None):
        sources = sources or self.followed
        request = {"prompt": self.watched.sentence(sources)}
        if self.random.random() < 0.5:
            return request
        script = f"{self.watched.code(sources)}\nitems = fresh()\n{BRITTLE * self.random.randrange(2)}{TELL}"
        return {"script": script} | (request if not self.job or self.random.random() < 0.5 else {})

    def publish_on(self, source, how_many, ending=""):
        for _ in range(how_many):
            source.publish(number := next(self.numbers), f"Harbour report Item {number}{ending}")
            if self.job:
                (self.owed if source in self.followed else self.allowed).add(number)

    def update(self, **changes):
        """False if it was refused, as during an outage."""
        raw, _ = self.chat.raw("update_job", {"job": self.job, **changes})
        status = f"refused ({raw.content[0].text[-200:]!r})" if raw.is_error else raw.structured_content["status"]
        self.log.append(f"  {status}: {changes}")
        return status in ("updated", "draft")

    def check(self):
        text = "\n".join(message["content"] for message in self.chat.inbox("result"))
        # A mail's text repeats its subject.
        arrived = [int(number) for number in re.findall(r"(?<!About )Harbour report Item (\d+)", text)]
        self.received.update(arrived)
        self.log += [f"  received {arrived}"] * bool(arrived)
        self.excuse_dropped_sources()
        wrong = [n for n, times in self.received.items() if times > 1 or n not in self.owed | self.allowed]
        assert not wrong, self.story(f"old or repeated: {wrong}")

    def excuse_dropped_sources(self):
        """A source that a roll-back dropped, and that comes back at another address, is a new one."""
        for source in self.followed[2:]:
            if source.moves and f"/{source.name}" not in self.chat.show_script(job=self.job)["script"]:
                numbers = {number for number, *_ in source.items} & self.owed
                self.owed, self.allowed = self.owed - numbers, self.allowed | numbers

    def story(self, fault):
        return "\n".join([*self.log, fault])

    def publish(self):
        source = self.random.choice(self.watched.sources)
        source.turn_over(self.owed - self.received.keys())
        self.publish_on(source, self.random.randint(1, 3))
        self.log.append(f"  up to {max(self.owed | self.allowed)} on {self.watched.sources.index(source)}")

    def break_script(self):
        source = self.random.choice(self.followed)
        if getattr(source, "is_feed", True) or self.random.random() < 0.5:
            self.publish_on(source, 1, " (corrected)")
        else:
            source.markup = f"post{next(self.extra_hosts)}"

    def wait(self):
        self.world.wait(self.random.choice([1, 1, 3]) * HOUR)

    def sleep(self):
        self.world.sleep(20 * HOUR)

    def outage(self):
        source = self.random.choice(self.followed)
        source.is_down = not source.is_down and self.random.random() < 0.7
        self.log.append(f"  down: {[source.is_down for source in self.followed]}")

    def pause(self):
        self.update(paused=self.chat.job(self.job)["status"] == "active" and self.random.random() < 0.7)

    def move(self):
        self.random.choice(self.followed).move()

    def edit(self):
        self.update(**self.any_request())

    def edit_and_leave_waiting(self):
        self.update(**self.any_request(), hosts=[f"host{next(self.extra_hosts)}.example"])

    def add_source(self):
        source = self.watched.sources[-1]
        if source not in self.followed and self.update(**self.any_request([*self.followed, source])):
            job = self.chat.job(self.job)
            script = (job["pending"] or {}).get("script") or self.chat.show_script(job=self.job)["script"]
            self.followed += [source] * (source.url in script)

    def confirm(self):
        self.chat.confirm_job(job=self.job)

    def roll_back(self):
        self.update(version=self.random.randint(1, self.chat.job(self.job)["version"]))

    def restart(self):
        """In the middle of a run."""
        runner = self.world.runner
        self.world.clock.advance(HOUR)
        runner.step()
        runner.runner.close()
        runner.restart()
        runner.drain()

    def live(self):
        often = [self.publish] * 7 + [self.wait] * 5 + [self.edit] * 4 + [self.confirm, self.roll_back] * 2
        seldom = [self.outage, self.pause, self.move, self.edit_and_leave_waiting, self.add_source, self.restart]
        for step in self.random.choices([*often, *seldom, self.break_script, self.sleep], k=STEPS):
            self.log.append(step.__name__)
            step()
            self.check()

    def set_right(self):
        """The person looks at last, and gives the job the right addresses."""
        for source in self.followed:
            source.is_down = False
        script = f"{self.watched.code(self.followed)}\nitems = fresh()\n{TELL}"
        assert self.update(script=script, paused=False), self.story("the last edit was refused")
        self.confirm()
        self.world.wait(2 * HOUR)
        self.check()
        lost = self.owed - self.received.keys()
        assert not lost, self.story(f"lost: {sorted(lost)}")


@pytest.mark.parametrize(("kind", "seed"), dict.fromkeys([*product(KINDS, SEEDS), *ONCE_FAILED]).keys())
def test_everything_new_arrives_once_and_nothing_old(request, world, chat, model, site, other_site, kind, seed):
    random, home, clock = Random(f"{kind} {seed}"), world.home, world.clock
    watched = {
        "page": lambda: Listings([site, other_site], clock, random, is_feed=False),
        "feed": lambda: Listings([site, other_site], clock, random, is_feed=True),
        "feeds": lambda: Listings([site, other_site], clock, random, is_feed=True, several=True),
        "GitHub": lambda: Repository(site, clock, random),
        "Yuque": lambda: Book(home, site, clock, random),
        "Feishu": lambda: Drive(home, site, clock, random),
        "mail": lambda: Mail(home, *map(request.getfixturevalue, ["server", "mailbox"]), random),
    }[kind]()
    history = History(world, chat, model, watched, random)
    history.live()
    history.set_right()
