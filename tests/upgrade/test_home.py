"""A home and an export that the first release really made, compared with what that release went on to do."""

import re

import pytest

from harness.world import World
from hexclaw_mcp.app import transfer
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.jobs import gate
from hexclaw_mcp.store import jobs
from tests.keys.conftest import stored
from tests.upgrade.conftest import gist
from tests.upgrade.web import KEY

SCRIPTS = {"edited en", "by hand", "by model", "key in the clear", "agent", "follower", "webhook"}
WAITING = {"draft", "pending en"}


def by_name(home):
    return {job.name: job for job in jobs.page(home.db)}


def next_runs(job, now):
    times = []
    while len(times) < 8 and (now := job.spec.ticks.next_after(now)):
        times.append(now)
    return times


def test_it_opens_whole_and_recipes_become_watches_offline(world, chat, home, site, released):
    before = by_name(home)
    assert "secret(" in jobs.version(home.db, before["missed key zh"]).script
    scripts = {name: jobs.version(home.db, job).script for name, job in before.items()}
    home.db.execute("DELETE FROM deliveries")
    world.runner.drain()
    after = by_name(home)
    assert site.requests == []
    assert {name for name, job in after.items() if not job.spec.watch} == SCRIPTS | WAITING
    for name, job in after.items():
        assert released["jobs"][name] == {
            "status": job.status,
            "next_due": job.next_due,
            "next_runs": next_runs(job, released["now"]),
        }
        assert gate.authority(job.spec) == gate.authority(before[name].spec)
        assert jobs.version(home.db, job, before[name].version).script == scripts[name]
        assert job.version == before[name].version + bool(job.spec.watch)
    assert after["repaired zh"].spec.watch.selector == "span.price-today"
    assert after["repaired en"].spec.watch.reading("http://192.0.2.1/redesigned").selector == "h3 a"
    assert after["restock zh"].spec.watch.kind == "stock"
    assert after["mail en"].spec.watch.urls[0].endswith("?sender=boss@example.org")
    assert after["think en"].spec.task == before["think en"].spec.prompt
    assert after["follower"].spec.after == (after["threshold en"].id,)
    assert KEY not in stored(home)
    assert [hit["title"] for word in ("bittern", "苍鹭") for hit in chat.search_kb(query=word)["results"]] == [
        "Marsh notes",
        "湿地笔记",
    ]


def test_each_job_goes_on_to_say_what_the_release_said(chat, web, released, live):
    chat.inbox()
    for stage, said in released["said"].items():
        assert gist(live(int(stage))) == gist(said), stage
        alerts = [(message["job"], message["content"]) for message in chat.inbox("alert")]
        # The source that was down has been told of. What is news is that it is back.
        is_back = {name for name, text in alerts if "/flaky" in text}
        assert is_back == ({"several en", "several zh"} if stage == "3" else set())
    unsent = [letter for letter in web.hooked if "story 14" in letter["content"]]
    assert [letter["job"] for letter in unsent] == ["by hand"]
    assert chat.search_kb(query="heron list-29")["results"][0]["source"].endswith("/post/list-29")


def test_an_agent_still_gets_the_persona(chat, only):
    only("agent")
    chat.run_job(job="agent")
    assert "name your sources" in chat.wake_agent_claim().text


def test_a_draft_and_an_update_that_waits_are_converted_once_confirmed(world, chat, only, live, released):
    only(*WAITING)
    live(2)
    for name in WAITING:
        chat.confirm_job(job=name)
    world.runner.drain()
    assert len(chat.job("pending en")["watch"]["urls"]) == 2
    assert chat.job("draft")["watch"]["kind"] == "change"
    said = live(3)
    assert re.findall(r"other-\d+", said["pending en"]) == re.findall(r"other-\d+", released["said"]["3"]["pending en"])
    assert re.search(r"- .*280.*\+ .*240", said["draft"], re.S)


class TestExport:
    @pytest.fixture
    def home(self, tmp_path, kept, released, clock):
        clock.now = released["now"]
        home = Home(tmp_path / "new", clock)
        home.config.write_bytes((kept / "home" / "config.toml").read_bytes())
        return home

    def test_its_jobs_become_watches_after_their_first_good_run(self, world, chat, home, kept, released, live):
        report = transfer.import_file(world.app, kept / "export.jsonl", lambda _: None)
        assert (report.refused, {job.name for job in report.jobs}) == ([], released["jobs"].keys())
        for name, job in by_name(home).items():
            assert next_runs(job, released["now"]) == released["jobs"][name]["next_runs"]
        assert chat.search_kb(query="bittern")["results"]
        assert KEY not in stored(home)
        names = ["repaired en", "threshold en", "part zh", "price en", "uptime zh", "edited en"]
        names += ["missed key en", "missed key zh", "key in the clear"]
        for name in names:
            chat.confirm_job(job=name)
        assert not any(job.spec.watch for job in jobs.page(home.db))
        for stage, said in released["said"].items():
            assert gist(live(int(stage))) == gist({name: said[name] for name in names if name in said})
            assert {name for name, job in by_name(home).items() if job.spec.watch} == set(names) - SCRIPTS


def test_a_job_that_was_rolled_back_stays_a_script_in_another_home(world, chat, only, tmp_path, clock, sandbox):
    only("feed en")
    world.runner.drain()
    chat.update_job(job="feed en", version=1)
    transfer.export(world.home, tmp_path / "export", lambda _: None)
    elsewhere = World(Home(tmp_path / "elsewhere", clock), clock, sandbox)
    transfer.import_file(elsewhere.app, tmp_path / "export", lambda _: None)
    with elsewhere.connect() as there:
        there.confirm_job(job="feed en")
        assert there.run_job(job="feed en")["run"]["status"] == "success"
    elsewhere.runner.drain()
    elsewhere.runner.runner.close()
    assert by_name(elsewhere.home)["feed en"].spec.watch is None
