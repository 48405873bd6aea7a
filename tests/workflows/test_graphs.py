import json

import pytest

from harness.scripts import HELLO, SILENT, news, watcher
from harness.site import Reply
from hexclaw_mcp.app import webhooks
from hexclaw_mcp.store import runs

HOUR = 3600
ECHO = 'emit({"status": "success", "data": json_encode(trigger())})'


def payloads(chat, job):
    return [json.loads(run["content"]) for run in chat.runs(job) if run["status"] == "success"]


def test_a_job_runs_after_each_result_of_the_one_it_follows_and_not_after_silence(world, chat, site):
    site["/"] = news(1)
    chat.start(watcher(site.url()), name="Watcher")
    follower = chat.start(ECHO, "@AFTER  watcher")
    last = chat.start(ECHO, f"@after {follower}")
    shown = chat.job(follower)
    assert (shown["schedule_text"], shown["next_runs"]) == ("After each result of Watcher", [])
    chat.update_job(job="Watcher", name="Renamed")
    world.wait(HOUR)
    site["/"] = news(2)
    world.wait(2 * HOUR)
    assert payloads(chat, follower) == [{"title": "News", "content": "Story 2"}]
    assert len(payloads(chat, last)) == 1


def test_a_job_that_follows_two_waits_for_both_each_time(chat):
    for name in ("甲", "B, the second"):
        chat.start(HELLO, "@yearly", name=name)
    joined = chat.start(ECHO, '@after 甲，"B, the second"')
    for name, count in (("甲", 0), ("甲", 0), ("B, the second", 1), ("B, the second", 1), ("甲", 2)):
        chat.run_job(job=name)
        assert len(chat.runs(joined)) == count
    assert list(payloads(chat, joined)[0]) == ["甲", "B, the second"]


def counter(form):
    return f'n = state_get("n", 0) + 1\nstate_set("n", n)\nemit({{"status": "success", "data": "{form}" % n}})'


@pytest.mark.parametrize(("form", "content"), [("No. %d", "No. {2}\n\nNo. {1}\n\nNo. {0}"), ("[%d]", "[{2}]")])
def test_every_result_that_came_while_it_waited_reaches_the_follower(chat, form, content):
    chat.start(counter(form), "@yearly", name="a")
    chat.start(HELLO, "@yearly", name="b")
    joined = chat.start(ECHO, "@after a, b")
    each = [chat.run_job(job="a")["run"]["content"] for _ in range(3)]
    chat.run_job(job="b")
    (given,) = payloads(chat, joined)
    assert given["a"]["content"] == content.format(*(text.strip("No. []") for text in each))
    assert [result["content"] for result in given["a"]["results"]] == each[::-1]
    assert given["b"] == {"title": "b", "content": "hello"}


def test_a_result_that_waited_for_another_job_arrives_once_that_job_is_no_longer_followed(chat):
    for name in "ab":
        chat.start(HELLO, "@yearly", name=name)
    follower = chat.start(ECHO, "@after a, b")
    chat.run_job(job="a")
    chat.update_job(job=follower, schedule="@after a")
    assert payloads(chat, follower) == [{"title": "a", "content": "hello"}]


def test_a_follower_that_can_hold_no_more_says_so_once(world, chat):
    chat.start(HELLO, "* * * * *", name="a", deliver=["kb"])
    chat.start(HELLO, "@yearly", name="b")
    chat.start(ECHO, "@after a, b", name="Both")
    world.wait(200 * 60)
    assert chat.inbox() == []
    world.wait(5 * 60)
    assert [alert["title"] for alert in chat.inbox()] == ["Both is still waiting for b"]


def test_a_paused_follower_gets_what_came_meanwhile_when_it_is_resumed(world, chat):
    chat.start(counter("No. %d"), name="a")
    follower = chat.start(ECHO, "@after a")
    chat.update_job(job=follower, paused=True)
    world.wait(2 * HOUR)
    assert payloads(chat, follower) == []
    chat.update_job(job=follower, paused=False)
    assert len({payload["content"] for payload in payloads(chat, follower)}) == 2


def test_an_agent_job_is_given_the_result_that_it_follows(world, chat):
    chat.start('emit({"status": "success", "data": {"title": "渡轮", "content": "No ferry today"}})', name="a")
    chat.start(prompt="Summarize it", schedule="@after a")
    world.wait(HOUR)
    assert chat.wake_agent_claim()["wake_up"]["context"] == "渡轮\n\nNo ferry today"


def test_an_agent_job_is_given_the_body_of_each_webhook_call(world, chat):
    url = chat.job(chat.start(prompt="Summarize it", schedule="@webhook"))["webhook_url"]
    for body in ('{"state": "已部署"}', "plain words"):
        webhooks.receive(world.home, webhooks.WebhookCall(url.rpartition("/")[2], body.encode(), None, ""))
    world.runner.drain()
    assert chat.wake_agent_claim()["wake_up"]["context"] == '{"state": "已部署"}\n\nplain words'


def test_an_agents_answer_starts_the_next_step(world, chat):
    chat.start(prompt="Summarize my day", name="Summary")
    follower = chat.start(ECHO, "@after Summary")
    world.wait(HOUR)
    chat.wake_agent_finish(wake_id=chat.wake_agent_claim()["wake_up"]["id"], status="success", content="Quiet")
    assert payloads(chat, follower)[0]["content"] == "Quiet"


@pytest.mark.parametrize(("schedule", "cause"), [("@after A", "cycle"), ("@after C", "cycle"), ("@after Z", "No job")])
def test_a_cycle_or_an_unknown_job_is_refused(chat, schedule, cause):
    chat.start(HELLO, name="A")
    chat.start(HELLO, "@after A", name="B")
    chat.start(HELLO, "@after B", name="C")
    assert cause in chat.refusal("update_job", job="A", schedule=schedule)


def test_a_cycle_closed_by_a_pending_update_is_refused_at_confirmation_and_logged(chat):
    for name in "AB":
        chat.start(HELLO, name=name)
    assert chat.update_job(job="A", schedule="@after B", hosts=["*"])["status"] == "draft"
    chat.update_job(job="B", schedule="@after A")
    assert "cycle" in chat.refusal("confirm_job", job="A")
    assert chat.inspect_job(job="A")["decisions"][0]["decision"] == "refused"


def test_a_failure_upstream_shows_all_the_way_down(chat, site):
    site["/"] = news(1)
    chat.start(watcher(site.url()), name="A")
    chat.start(HELLO, "@after A", name="B")
    chat.start(HELLO, "@after B", name="C")
    site["/"] = Reply("", 403)
    chat.run_job(job="A")
    assert chat.job("B")["after"][0]["failing"]
    assert all(words in chat.job("C")["last_error"] for words in ("'A'", "403"))
    site["/"] = news(1)
    chat.run_job(job="A")
    assert chat.job("C")["last_error"] is None


def test_a_job_that_others_follow_cannot_be_deleted(chat):
    chat.start(HELLO, name="A")
    chat.start(SILENT, "@after A", name="B")
    assert "'B'" in chat.refusal("delete_job", job="A")
    chat.delete_job(job="B")
    assert chat.delete_job(job="A")["status"] == "deleted"


@pytest.mark.parametrize("steps_before_the_crash", range(1, 5))
def test_a_crash_at_any_point_neither_drops_nor_repeats_a_step(world, chat, steps_before_the_crash):
    chat.start(HELLO, name="A")
    chat.start(ECHO, "@after A", name="B")
    chat.start(ECHO, "@after B", name="C")
    world.clock.advance(HOUR)
    for _ in range(steps_before_the_crash):
        assert not world.runner.runner.busy or world.runner.bell.wait(30)
        world.runner.step()
    world.runner.restart()
    world.runner.drain()
    assert [message["job"] for message in chat.inbox()] == ["A", "B", "C"]


def test_steps_that_wait_for_a_site_fail_after_a_day_and_do_not_pile_up(world, chat, site):
    site["/"] = "ok"
    chat.start(HELLO, name="A", deliver=["kb"])
    follower = chat.start(f'if http_get("{site.url()}")["status"] != 200:\n    fail("down")\n{SILENT}', "@after A")
    site["/"] = Reply("", 503)
    world.wait(72 * HOUR)
    assert sum(run["status"] == "running" for run in chat.runs(follower)) <= 25
    assert "503" in chat.inbox("alert")[0]["content"]


def test_results_that_stem_from_one_run_are_joined_with_each_other_in_a_burst(world, chat):
    first = chat.start(counter("%d"), "@webhook", name="A")
    all_but_2 = 'n = (trigger() or {}).get("content")\nemit({"status": "success", "data": n if n != "2" else ""})'
    chat.start(all_but_2, "@after A", name="B")
    joined = chat.start(ECHO, "@after A, B")
    for _ in range(4):
        runs.enqueue(world.home.db, first, "trigger", world.clock())
    world.runner.drain()
    assert [[result["content"] for result in pair.values()] for pair in payloads(chat, joined)] == [
        [n, n] for n in "134"
    ]
