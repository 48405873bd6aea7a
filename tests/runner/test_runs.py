import sqlite3
import threading

import pytest

from harness.scripts import HELLO, SILENT, news, watcher
from harness.site import Reply
from hexclaw_mcp.store import database

HOUR, DAY = 3600, 86400


@pytest.fixture
def watch(chat, site):
    def start(schedule="@hourly", **options):
        site["/news"] = news(1)
        return chat.start(watcher(site.url("/news")), schedule, **options)

    return start


class Stall:
    """A page that answers only when it is let go."""

    def __init__(self, page):
        self.page, self.reached, self.let_go = page, threading.Event(), threading.Event()

    def __call__(self, _request):
        self.reached.set()
        self.let_go.wait(30)
        return self.page

    def catch(self, world, seconds=HOUR):
        """Bring on the next tick, and return once its run is stuck here."""
        world.runner.hands_off = True
        world.clock.advance(seconds)
        world.runner.step()
        assert self.reached.wait(30)

    def release(self, world):
        self.let_go.set()
        world.runner.hands_off = False
        world.runner.drain()


def contents(chat, kind="result"):
    return [message["content"] for message in chat.inbox(kind)]


def test_a_failed_run_keeps_its_record_and_nothing_else(world, chat, site):
    site["/news"], site["/ok"] = news(1), "yes"
    effects = f'kb_ingest("Note", text); state_set("x", 1)\n        if http_get("{site.url("/ok")}")["body"] != "yes":'
    ending = '\n            fail("boom")\n        return {"status": "success", "data": text}'
    job = chat.start(watcher(site.url("/news"), effects + ending))
    site["/news"], site["/ok"] = news(2, 1), "no"
    assert "boom" in chat.run_job(job=job)["run"]["error"]
    assert chat.search_kb()["results"] == chat.inbox() == []
    site["/ok"] = "yes"
    assert chat.run_job(job=job)["run"]["content"] == "Story 2"


def test_a_dry_run_changes_nothing(chat, site, watch):
    job = watch()
    site["/news"] = news(2, 1)
    assert chat.run_job(job=job, dry_run=True)["run"]["content"] == "Story 2"
    assert chat.runs(job) == chat.inbox() == []
    assert chat.run_job(job=job)["run"]["content"] == "Story 2"


def test_an_unchanged_page_is_not_downloaded_and_a_failed_run_does_not_use_up_a_change(world, chat, site):
    def versioned(tag, page):
        return lambda r: Reply("", 304) if r.headers["If-None-Match"] == tag else Reply(page, headers={"ETag": tag})

    site["/news"], site["/ok"] = versioned('"1"', news(1)), "yes"
    check = f'\nif http_get("{site.url("/ok")}")["body"] != "yes":\n    fail("boom")'
    job = chat.start(watcher(site.url("/news")).replace("emit(run())", f"result = run(){check}\nemit(result)"))
    world.wait(HOUR)
    assert chat.runs(job)[-1]["status"] == "success"
    assert site.received("/news")[-1].headers["If-None-Match"] == '"1"'
    site["/news"], site["/ok"] = versioned('"2"', news(2, 1)), "no"
    assert chat.run_job(job=job)["run"]["status"] == "error"
    site["/ok"] = "yes"
    assert chat.run_job(job=job)["run"]["content"] == "Story 2"


def test_a_selector_that_always_matched_and_now_does_not_is_a_failure(chat, site, watch):
    job = watch()
    site["/news"] = "<html><body><p>We have moved.</p></body></html>"
    failed = chat.run_job(job=job)["run"]
    assert (failed["status"], failed["cause"]) == ("error", "empty")
    seen = chat.inspect_job(job=job)
    assert "h2 a" in seen["run"]["error"]
    assert "We have moved" in seen["pages"][0]["outline"]
    assert "Story 1" in seen["last_good_pages"][0]["outline"]
    assert all(words in seen.text for words in ("h2 a", "We have moved", "Story 1"))


def test_a_word_that_vanishes_is_delivered_and_is_no_failure_afterwards(world, chat, site):
    site["/"] = "<b class=gone>Sold out</b>"
    job = chat.start(f"""
sold_out = bool(select(http_get("{site.url()}")["body"], ".gone"))
was = state_get("sold_out", True)
state_set("sold_out", sold_out)
emit({{"status": "success", "data": "In stock" if was and not sold_out else ""}})
""")
    site["/"] = "<b>Buy now</b>"
    world.wait(4 * HOUR)
    assert contents(chat, None) == ["In stock"]
    assert chat.job(job)["last_error"] is None


def test_a_tick_is_skipped_while_the_last_run_is_unfinished_and_other_jobs_go_on(world, chat, site, watch):
    job, other = watch(), chat.start(HELLO)
    site["/news"] = stall = Stall(news(2))
    stall.catch(world)
    for _ in range(2):
        while chat.runs(other)[-1]["status"] == "running":
            world.runner.step()
        world.clock.advance(HOUR)
        world.runner.step()
    stall.release(world)
    assert [(run["status"], run["reason"], run["count"]) for run in chat.runs(job)] == [
        ("success", None, None),
        ("skipped", "overlap", 2),
    ]
    assert [run["status"] for run in chat.runs(other)] == ["success"] * 3


def test_a_job_deleted_while_it_runs_sends_nothing(world, chat, site, watch):
    job = watch()
    site["/news"] = stall = Stall(news(2))
    stall.catch(world)
    chat.delete_job(job=job)
    stall.release(world)
    assert chat.inbox() == chat.search_kb()["results"] == []


def test_a_run_of_a_script_that_was_replaced_meanwhile_overwrites_nothing(world, chat, site, watch):
    job = watch()
    site["/news"] = stall = Stall(news(2))
    stall.catch(world)
    chat.update_job(job=job, script=HELLO)
    stall.release(world)
    assert contents(chat) == ["hello"]


def test_a_slow_manual_run_answers_running_and_the_same_call_joins_it(world, chat, site, watch):
    job = watch()
    world.runner.hands_off, world.app.patience_s = True, 0.02
    first, second = chat.run_job(job=job)["run"], chat.run_job(job=job)["run"]
    assert (first["status"], first["id"]) == ("running", second["id"])
    world.runner.drain()
    assert [run["status"] for run in chat.runs(job)] == ["success"]


def test_a_run_cut_short_by_a_crash_is_recorded_and_tried_again(world, chat, site, watch):
    job = watch()
    site["/news"] = stall = Stall(news(2))
    stall.catch(world)
    world.runner.restart()
    stall.release(world)
    cut_short, again = chat.runs(job)
    assert "interrupted" in cut_short["error"]
    assert (again["status"], again["scheduled_for"]) == ("success", "2027-01-04T09:00:00+00:00")
    assert contents(chat) == ["Story 2"]


def test_a_run_that_had_posted_is_not_tried_again(world, chat, site):
    site["/order"] = stall = Stall("ok")
    job = chat.start(f'http_post("{site.url("/order")}")\n{SILENT}')
    stall.catch(world)
    world.runner.restart()
    stall.release(world)
    world.wait(1800)
    assert len(site.requests) == 1
    assert "not tried again" in chat.runs(job)[0]["error"]


def test_a_passing_failure_is_tried_again_within_the_same_run(world, chat, site, watch):
    job = watch("0 9 * * *")
    site["/news"] = Reply("", 503)
    world.wait(HOUR + 60)
    assert chat.runs(job)[0]["retry_at"]
    site["/news"] = news(2)
    world.wait(HOUR)
    assert [(run["status"], run["attempts"]) for run in chat.runs(job)] == [("success", 5)]
    assert contents(chat, None) == ["Story 2"]


def test_retries_that_a_night_of_sleep_cuts_short_count_as_failures(world, chat, site, watch):
    job = watch("0 9 * * *")
    site["/news"] = Reply("", 503)
    world.wait(1.5 * HOUR)
    assert "503" in chat.job(job)["last_error"]
    for _ in range(3):
        world.wait(8 * HOUR)
        world.sleep(16 * HOUR)
    assert "503" in contents(chat, "alert")[0]


def test_a_one_off_paused_between_its_attempts_goes_on_when_resumed(world, chat, site, watch):
    job = watch("in 1 minute")
    site["/news"] = Reply("", 503)
    world.wait(61)
    chat.update_job(job=job, paused=True)
    site["/news"] = news(2)
    world.wait(100)
    assert chat.inbox() == []
    chat.update_job(job=job, paused=False)
    assert contents(chat)[0].startswith("Story 2")
    assert chat.job(job)["status"] == "done"


def test_an_edit_during_a_post_does_not_send_it_again(world, chat, site):
    site["/news"] = news(1)
    script = watcher(site.url("/news"), f'http_post("{site.url("/order")}", text)')
    site["/order"] = stall = Stall("ok")
    job = chat.start(script)
    site["/news"] = news(2, 1)
    stall.catch(world)
    chat.update_job(job=job, script=script + "# edited")
    stall.release(world)
    world.wait(3 * HOUR)
    assert b"Story 2" in site.received("/order")[0].body
    assert len(site.received("/order")) == 1


def test_retry_after_is_honoured_and_the_attempts_end_before_the_next_tick(world, chat, site, watch):
    job = watch()
    site["/news"] = Reply("", 429, {"Retry-After": 1500})
    world.wait(2 * HOUR - 1)
    assert [(run["status"], run["attempts"]) for run in chat.runs(job)] == [("error", 3)]
    assert chat.inbox() == []


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_manual_run_and_a_run_that_posted_make_one_attempt(world, chat, site, by_hand):
    site["/"] = "ok"
    request = f'http_{"get" if by_hand else "post"}("{site.url()}")'
    job = chat.start(f'emit({{"status": "success" if {request}["status"] == 200 else "error", "error": "down"}})')
    site["/"] = Reply("", 503)
    chat.run_job(job=job) if by_hand else world.wait(HOUR)
    world.wait(1800)
    assert [(run["status"], run["attempts"]) for run in chat.runs(job)] == [("error", 1)]


def test_three_failures_alert_once_per_cool_down_and_recovery_delivers_what_was_missed(world, chat, site, watch):
    job = watch()
    site["/news"] = Reply("", 403)
    world.wait(2 * HOUR)
    assert chat.inbox() == []
    world.wait(20 * HOUR)
    assert "unread alert" in chat.list_jobs().text
    (alert,) = contents(chat, "alert")
    assert "403" in alert
    assert chat.job(job)["failing_since"] == "2027-01-04T09:00:00+00:00"
    world.wait(8 * HOUR)
    assert len(chat.inbox("alert")) == 1

    site["/news"] = news(2, 1)
    world.wait(2 * HOUR)
    result, recovered = chat.inbox()
    assert result["content"] == "Story 2"
    assert "recovered" in recovered["title"]
    assert chat.job(job)["last_error"] is chat.job(job)["failing_since"] is None


def test_a_monthly_job_alerts_at_its_first_failure_in_the_requests_language(world, chat, site, watch):
    watch("0 9 4 * *", prompt="看看有什么新闻")
    site["/news"] = Reply("", 403)
    world.wait(HOUR)
    assert "运行失败" in chat.inbox("alert")[0]["title"]


def test_a_target_that_is_down_gets_the_message_later_and_the_job_is_not_broken(world, chat, site, other_site, watch):
    world.configure(f'[targets.hook]\nkind = "webhook"\nurl = "{other_site.url("/in")}"')
    job = watch(deliver=["hook"])
    site["/news"], other_site["/in"] = news(2), Reply("", 500)
    world.wait(HOUR + 60)
    assert chat.job(job)["last_error"] is None
    assert "500" in chat.job(job)["last_delivery_error"]
    other_site["/in"], refused = "ok", len(other_site.requests)
    world.wait(HOUR)
    assert [request.json()["content"] for request in other_site.requests[refused:]] == ["Story 2"]
    assert chat.job(job)["last_delivery_error"] is None

    site["/news"], other_site["/in"] = news(3), Reply("", 500)
    world.wait(HOUR)
    assert "1 message(s)" in chat.delete_job(job=job).text


def test_old_runs_and_recordings_are_trimmed_but_never_the_last_good_one(world, chat, site, watch):
    job = watch("@every 1m")
    good = chat.run_job(job=job)["run"]["id"]
    site["/news"] = lambda _: Reply(f"<p>Denied at {world.clock()}</p>", 403)
    world.wait(230 * 60)
    assert len(chat.runs(job)) == 200
    assert "Story 1" in chat.inspect_job(job=job)["last_good_pages"][0]["outline"]
    assert world.home.db.value("SELECT count(*) FROM bodies") == 11
    replayed = chat.try_script(script=watcher(site.url("/news")), replay=good)["run"]
    assert replayed["content"] == "Story 1"
    assert "no recording" in chat.refusal("try_script", script=HELLO, replay=good + 50)


@pytest.mark.parametrize("fault", ["locked", "full"])
def test_a_locked_or_full_database_loses_no_outcome(world, chat, site, watch, fault):
    job, db = watch(), world.home.db
    site["/news"] = stall = Stall(news(*range(2, 3000)))
    stall.catch(world)
    other = sqlite3.connect(db.path, isolation_level=None)
    if fault == "locked":
        db.execute("PRAGMA busy_timeout = 10")
        other.execute("BEGIN IMMEDIATE")
    else:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError, match=fault):
        stall.release(world)
    other.close()
    db.execute("PRAGMA max_page_count = 1000000")
    db.execute("PRAGMA busy_timeout = 20000")
    assert chat.inbox() == []
    world.runner.drain()
    assert [run["status"] for run in chat.runs(job)] == ["success"]
    assert [len(content.splitlines()) for content in contents(chat)] == [2998]


def test_a_database_from_a_newer_version_is_refused_untouched(home):
    home.db.execute("PRAGMA user_version = 999")
    home.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    before = home.db.path.read_bytes()
    with pytest.raises(Exception, match="newer hexclaw-mcp"):
        database.Database(home.db.path)
    assert home.db.path.read_bytes() == before
