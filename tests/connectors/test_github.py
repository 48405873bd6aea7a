import json
from random import Random

import pytest

from harness.site import Reply
from hexclaw_mcp.config import vault
from hexclaw_mcp.core.outcomes import Secret
from tests.connectors.services import GitHub

KINDS = ["releases", "issues", "pulls", "commits"]


@pytest.fixture
def github(site, clock):
    github = GitHub(site, clock)
    for kind in KINDS:
        for number in range(5):
            github.add(kind, f"old{number}")
    return github


@pytest.fixture
def new(watch, github):
    """A watch that has had its first sight."""

    def new(kind):
        watching = watch(f'github_new("{github.url}", "{kind}")')
        assert watching.titles() == []
        return watching

    return new


def names(titles):
    return [title.split()[-1] for title in titles]


def test_a_release_between_the_trial_and_the_first_tick_is_told_once(chat, github, told):
    draft = chat.create_job(prompt=f"every hour tell me new releases of the GitHub repo {github.url}")
    assert draft["job"]["source"] == "recognized"
    assert "old4" in draft.text
    github.add("releases", "v2")
    chat.confirm_job(job=draft["job"]["id"])
    assert [line for line in told().splitlines() if line and "http" not in line] == ["v2"]
    assert told(3) == ""


def test_rewording_a_job_loses_nothing(chat, github, start, told):
    job = start(f"every hour tell me new releases of the GitHub repo {github.url}")
    github.add("releases", "v2")
    chat.update_job(job=job, prompt=f"every hour tell me new releases and issues of the GitHub repo {github.url}")
    chat.confirm_job(job=job)
    message = told()
    assert "v2" in message
    assert "old" not in message


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gives_only_its_own_news_and_then_downloads_nothing(github, new, kind):
    watching = new(kind)
    for each in KINDS:
        github.add(each, each)
    assert names(watching.titles()) == [kind]
    assert watching.titles() == []
    assert github.not_modified == 1


@pytest.mark.parametrize(("kind", "burst"), [("releases", 230), ("issues", 1150), ("commits", 1150)])
def test_more_than_one_run_can_page_through_is_told_in_later_runs(github, new, kind, burst):
    watching = new(kind)
    for number in range(burst):
        github.add(kind, f"n{number}")
    first = watching.titles()
    assert len(first) < burst
    github.add(kind, f"n{burst}")
    later = [title for _ in range(4) for title in watching.titles()]
    assert sorted(names(first + later)) == sorted(f"n{number}" for number in range(burst + 1))


@pytest.mark.parametrize("kind", ["releases", "commits"])
@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_bursts_and_outages_each_item_is_told_once(github, new, kind, seed):
    random, watching, added, told = Random(seed), new(kind), [], []
    for _ in range(8):
        for _ in range(random.choice([0, 1, 20, 100, 101, 530])):
            added.append(f"n{len(added)}")
            github.add(kind, added[-1], time=github.clock() if random.random() < 0.5 else None)
        github.fault = Reply("", 503) if random.random() < 0.3 else None
        told += [item["title"] for item in json.loads(watching.run().content or "[]")]
    github.fault = None
    while len(told) < len(added) and (more := watching.titles() + watching.titles()):
        told += more
    assert sorted(told + watching.titles()) == sorted(added)


def test_a_draft_is_told_when_it_is_published(github, new):
    draft = github.add("releases", "v2", published_at=None)
    github.add("releases", "v1.9")
    watching = new("releases")
    draft["published_at"] = "2030-01-01T00:00:00Z"
    assert watching.titles() == ["v2"]


def test_a_merged_commit_with_an_old_date_is_new(github, new):
    watching = new("commits")
    github.add("commits", "merged", time=1000)
    assert watching.titles() == ["merged"]


def test_commits_go_on_after_history_is_rewritten(github, new):
    watching = new("commits")
    github.rows["commits"].pop(0)
    github.add("commits", "rewritten")
    assert watching.titles() == ["rewritten"]
    github.add("commits", "next")
    assert watching.titles() == ["next"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_item_of_an_empty_repository_is_new(github, new, kind):
    github.rows[kind].clear()
    watching = new(kind)
    github.add(kind, "first")
    assert names(watching.titles()) == ["first"]


@pytest.mark.parametrize(
    ("fault", "cause", "wait"),
    [
        (Reply({}, 403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1799049600 + 920}), "rate_limited", 900),
        (Reply({"message": "You have exceeded a secondary rate limit"}, 403), "rate_limited", 60),
        (Reply({}, 429, {"retry-after": 7}), "rate_limited", 7),
        (Reply("<h1>Unicorn!</h1>", 502), "server_error", None),
        (Reply("<h1>Down for maintenance</h1>"), "server_error", 0),
        (Reply({"message": "Resource not accessible"}, 403), "forbidden", None),
        (Reply({"message": "Not Found"}, 404), "forbidden", None),
    ],
)
def test_a_failure_has_its_cause_and_loses_nothing(github, new, fault, cause, wait):
    watching, github.fault = new("releases"), fault
    outcome = watching.run()
    assert (outcome.cause, outcome.retry_after) == (cause, wait)
    github.add("releases", "v2")
    github.fault = None
    assert watching.titles() == ["v2"]


def test_an_expired_token_alerts_with_the_command_and_starts_no_repair(world, chat, site, github, start, told):
    github.token = "ghp_first0123456789"
    vault.set_secret(world.home, "GITHUB_TOKEN", github.token, [site.host])
    job = start(f"每小时看看 GitHub 私有仓库 {github.url} 有没有新的 issue")
    assert {f"reach {site.host}", "use the secret GITHUB_TOKEN"} <= set(chat.job(job)["may"])
    github.token = "ghp_second0123456789"
    github.add("issues", "Crash")
    assert f"hexclaw-mcp secret set GITHUB_TOKEN --host {site.host}" in told(5)
    assert world.home.db.execute("SELECT count(*) FROM repairs").fetchone()[0] == 0
    vault.set_secret(world.home, "GITHUB_TOKEN", github.token, [site.host])
    assert "Crash" in told()


def test_a_token_for_another_host_is_not_sent(site, github, watch):
    watching = watch(f'github_new("{github.url}", "issues", secret("T"))')
    outcome = watching.run(secrets=(Secret("T", "ghp_0123456789", ("localhost:1",)),))
    assert f"secret set T --host {site.host}" in outcome.error
    assert site.requests == []
