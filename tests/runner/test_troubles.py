"""The last thing that the person was told is true, whatever has failed."""

import random
import shutil
import sqlite3
import sys

import pytest

from harness.processes import eventually, is_alive
from harness.scripts import HELLO, news, watcher
from harness.site import Reply

MINUTE, HOUR, DAY = 60, 3600, 86400
DOWN = Reply("Forbidden", 403)


@pytest.fixture
def hooks(world, other_site):
    """Two targets, and the titles that each has been sent."""
    other_site["/team"] = other_site["/phone"] = "ok"
    entries = (
        f'[targets.{name}]\nkind = "webhook"\nurl = "{other_site.url("/" + name)}"' for name in ("team", "phone")
    )
    world.configure("\n".join(entries))
    return lambda name: [request.json()["title"] for request in other_site.received(f"/{name}")]


def titles(chat):
    return [alert["title"] for alert in chat.inbox("alert")]


def test_a_job_that_fails_again_after_recovering_says_so(world, chat, site):
    site["/news"] = news(1)
    chat.start(watcher(site.url("/news")), name="News")
    for page, hours in ((DOWN, 3), (news(1), 1), (DOWN, 20)):
        site["/news"] = page
        world.wait(hours * HOUR)
    assert titles(chat) == ["News is failing", "News has recovered", "News is failing"]
    site["/news"] = news(1)
    world.wait(25 * HOUR)
    assert titles(chat) == ["News has recovered"]


@pytest.mark.parametrize("seed", range(3))
def test_a_job_that_comes_and_goes_says_little_and_nothing_false(world, chat, site, seed):
    rng, said = random.Random(seed), []
    site["/news"] = news(1)
    chat.start(watcher(site.url("/news")), name="News")
    start = world.clock()
    for _ in range(12):
        site["/news"] = DOWN
        world.wait(rng.choice([3, 4, 9]) * HOUR)
        said += chat.inbox("alert")
        assert said[-1]["title"] == "News is failing"
        site["/news"] = news(1)
        world.wait(rng.choice([1, 1, 2, 26]) * HOUR)
        said += chat.inbox("alert")
        assert said[-1]["title"] == "News has recovered" or "come and go" in said[-1]["content"]
    assert len(said) <= 3 * (world.clock() - start) / DAY


def test_a_working_target_hears_early_of_one_that_is_down_and_of_its_return(world, chat, other_site, hooks):
    for name in ("One", "Two"):
        chat.start(HELLO, name=name, deliver=["team"], alert_to=["team", "phone"])
    other_site["/team"] = Reply("Down", 503)
    world.wait(HOUR + 5 * MINUTE)
    assert hooks("phone") == []
    world.wait(HOUR)
    assert hooks("phone") == titles(chat) == ["Messages are not reaching team"]
    other_site["/team"] = "ok"
    world.wait(HOUR)
    assert hooks("phone") == ["Messages are not reaching team", "team has recovered"]


def test_a_target_that_refuses_is_reported_at_once_on_the_others(world, chat, other_site, hooks):
    chat.start(HELLO, deliver=["team"], alert_to=["phone"])
    other_site["/team"] = Reply("No such hook", 404)
    world.wait(5 * HOUR)
    assert hooks("phone") == ["Messages are not reaching team"]


def test_the_inbox_hears_that_a_target_refuses_again_after_it_recovered(world, chat, other_site, hooks):
    chat.start(HELLO, deliver=["team"])
    for reply in (Reply("", 404), "ok", Reply("", 404)):
        other_site["/team"] = reply
        world.wait(HOUR)
    assert titles(chat)[-2:] == ["team has recovered", "Messages are not reaching team again"]


def test_two_dead_targets_do_not_tell_each_other_for_ever(world, chat, other_site, hooks):
    chat.start(HELLO, "0 9 * * *", deliver=["team", "phone"])
    other_site["/team"] = other_site["/phone"] = Reply("No such hook", 404)
    world.wait(12 * HOUR)
    assert len(other_site.requests) == 4


@pytest.mark.parametrize("restarted", [False, True])
def test_what_waits_follows_a_clock_that_is_corrected(world, chat, site, other_site, hooks, restarted):
    site["/news"] = news(1)
    chat.start(HELLO, "0 9 * * *", name="Hello", deliver=["team"])
    retried = chat.start(watcher(site.url("/news")), "0 9 * * *")
    chat.start('wake_agent("think")', "0 9 * * *")
    other_site["/team"] = site["/news"] = Reply("Down", 503)
    world.sleep(DAY + HOUR)
    other_site["/team"], site["/news"] = "ok", news(2, 1)
    world.clock.advance(-DAY)
    if restarted:
        world.runner.restart()
    world.wait(5 * MINUTE)
    assert hooks("team") == ["Hello", "Hello"]
    assert chat.runs(retried)[-1]["content"] == "Story 2"
    assert chat.wake_agent_claim()["wake_up"]["context"] == "think"


def test_the_next_front_end_says_for_how_long_no_runner_ran(world, chat):
    chat.start(HELLO)
    world.clock.advance(3 * DAY + HOUR)
    said = "No job ran for 3 days, from 2027-01-04 09:00 to 2027-01-07 09:00"
    assert said in chat.list_jobs().text
    world.runner.restart()
    world.runner.drain()
    assert said in chat.search_kb(query="anything").text
    assert said in chat.inbox("alert")[0]["content"]
    assert chat.list_jobs()["troubles"] == []


def test_sleep_is_no_absence_of_the_runner(world, chat):
    chat.start(HELLO)
    world.sleep(3 * DAY)
    assert chat.list_jobs()["troubles"] == titles(chat) == []


def step_through_fault(world):
    def has_failed():
        try:
            world.runner.step()
        except sqlite3.DatabaseError:
            return True
        return False

    eventually(has_failed)


def test_a_full_disk_is_told_without_a_write_and_shown_until_there_is_room(world, chat, site, hooks):
    site["/news"] = news(1)
    chat.start(watcher(site.url("/news")), deliver=["chat"], alert_to=["phone"])
    site["/news"] = news(*range(3000))
    world.home.db.execute("PRAGMA max_page_count = 1")
    world.clock.advance(HOUR)
    for _ in range(3):
        step_through_fault(world)
    (title,) = eventually(lambda: hooks("phone"))
    assert "cannot save its work" in title
    assert "disk is full" in chat.list_jobs()["troubles"][0]
    assert "disk is full" in chat.search_kb(query="anything").text
    world.home.db.execute("PRAGMA max_page_count = 1000000")
    world.runner.drain()
    assert ["can save its work again" in title for title in hooks("phone")] == [False, True]
    assert chat.list_jobs()["troubles"] == []
    assert [len(message["content"].splitlines()) for message in chat.inbox()] == [2999]


def damage(home, table):
    db = home.db
    page = db.value("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with db.path.open("r+b") as file:
        file.seek((page - 1) * db.value("PRAGMA page_size"))
        file.write(b"\xff" * 100)
    db.execute("PRAGMA shrink_memory")


def test_a_damaged_page_is_told_and_holds_up_only_the_jobs_that_need_it(world, chat, hooks):
    held = chat.start(HELLO, name="Kept", deliver=["kb", "team"], alert_to=["phone"])
    chat.start(HELLO, name="Sent", deliver=["team"], alert_to=["phone"])
    damage(world.home, "documents")
    world.clock.advance(HOUR)
    eventually(lambda: step_through_fault(world) or (hooks("team") and hooks("phone")))
    assert hooks("team") == ["Sent"]
    assert "damaged" in chat.list_jobs()["troubles"][0]
    assert chat.job(held)["status"] == "active"


def test_damage_that_no_run_touches_is_found_and_a_restart_does_not_call_it_mended(world, chat, hooks):
    chat.start(HELLO, deliver=["team"], alert_to=["phone"])
    damage(world.home, "webhook_calls")
    world.wait(HOUR)
    world.runner.restart()
    world.wait(HOUR)
    assert ["cannot save" in title for title in hooks("phone")] == [True]
    assert "damaged" in chat.list_jobs().text


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open database be deleted")
def test_after_the_home_is_deleted_an_open_chat_writes_to_the_new_one(installation):
    with installation.connect() as chat:
        chat.start(HELLO, name="Old")
        old_runner = eventually(installation.runner)
        shutil.rmtree(installation.path)
        chat.start(HELLO, name="New")
        assert [job["name"] for job in chat.list_jobs()["jobs"]] == ["New"]
        eventually(lambda: not is_alive(old_runner))
        assert installation.runner()
    assert "New" in installation.cli("jobs").stdout
