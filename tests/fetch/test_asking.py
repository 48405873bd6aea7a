"""When a host is left alone, and when its "not modified" is not believed."""

import pytest

from harness.site import Reply
from hexclaw_mcp.core.limits import DAY, HOUR, VERIFY_S
from tests.sandbox.conftest import NOW

WATCH = """
body = http_get("SITE/")["body"]
if body != state_get("body"):
    state_set("body", body)
    emit({"status": "success", "data": body})
else:
    emit({"status": "success"})
"""
DATE = "Wed, 01 Jan 2020 00:00:00 GMT"
HABITS = [("ETag", "If-None-Match", '"same"'), ("Last-Modified", "If-Modified-Since", DATE)]


def vouching(body, header, condition, mark):
    return lambda request: Reply("", 304) if request.headers[condition] == mark else Reply(body, 200, {header: mark})


def conditional(site):
    return [bool(r.headers["If-None-Match"] or r.headers["If-Modified-Since"]) for r in site.requests]


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("check", [{"fresh": True}, {"now": NOW + VERIFY_S}, {"now": NOW - DAY}])
def test_a_server_that_calls_a_changed_page_unchanged_is_found_out_for_good(site, job, habit, check):
    watch, later = job(WATCH), {"now": check.get("now", NOW)}
    site["/"] = vouching("one", *habit)
    assert [watch.says(), watch.says()] == ["one", ""]
    site["/"] = vouching("two", *habit)
    assert [watch.says(), watch.says(**check), watch.says(**later), watch.says(**later)] == ["", "two", "", ""]
    site["/"] = vouching("three", *habit)
    assert watch.says(**later) == "three"


def test_being_found_out_outlasts_an_outage(site, job):
    watch = job('http_get("SITE/")\nemit({"status": "success"})')
    for page in (
        vouching("one", *HABITS[0]),
        vouching("two", *HABITS[0]),
        Reply("", 500),
        Reply("x", 200, {"Content-Encoding": "gzip"}),
    ):
        site["/"] = page
        watch.says(fresh=True)
    site["/"] = vouching("two", *HABITS[0])
    watch.says(), watch.says()
    assert not any(conditional(site))


def test_an_honest_server_is_checked_only_now_and_then(site, job):
    watch, site["/"] = job(WATCH), vouching("one", *HABITS[0])
    for hour in range(14):
        watch.says(now=NOW + hour * HOUR)
    site["/"] = vouching("two", "ETag", "If-None-Match", '"new"')
    assert [watch.says(now=NOW + DAY), watch.says(now=NOW + DAY)] == ["two", ""]
    assert [n for n, asked in enumerate(conditional(site)) if not asked] == [0, 6, 12, 14]


def test_the_date_that_a_build_tool_stamps_is_never_trusted(site, job):
    watch = job(WATCH)
    for body in ("one", "two"):
        site["/"] = vouching(body, "Last-Modified", "If-Modified-Since", "Thu, 01 Jan 1970 00:00:01 GMT")
        assert watch.says() == body


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"Retry-After": 3600}, HOUR),
        (503, {"Retry-After": "Mon, 04 Jan 2027 10:00:00 GMT"}, 2 * HOUR),
        (429, {"Retry-After": 10**9}, DAY),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(NOW) + 900}, 900),
        (429, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 900}, 900),
        (429, {"Retry-After": "soon"}, None),
        (429, {"Retry-After": DATE}, None),
        (403, {"X-RateLimit-Remaining": 7, "X-RateLimit-Reset": 900}, None),
        (200, {"Retry-After": 60}, None),
    ],
)
def test_a_host_that_asks_for_a_rest_gets_it_at_once(site, run, status, headers, seconds):
    site["/"] = Reply("", status, headers)
    outcome = run('http_get("SITE/")\nhttp_get("SITE/other")\nemit({"status": "success"})')
    assert outcome.resting == ({site.host: pytest.approx(NOW + seconds, abs=30)} if seconds else {})
    assert len(site.requests) == (1 if seconds else 2)


def test_a_resting_host_is_not_reached_by_a_redirect_and_holds_up_no_other(site, other_site, run):
    site["/"], other_site["/"] = Reply("", 302, {"Location": other_site.url()}), "here"
    options = {"hosts": (site.host, other_site.host), "resting": {other_site.host: NOW + 600}}
    outcome = run('json_decode(http_get("SITE/")["body"])', **options)
    assert (outcome.cause, len(site.requests), other_site.requests) == ("rate_limited", 1, [])
    assert outcome.retry_after == pytest.approx(600, abs=30)
    assert (
        run('emit({"status": "success", "data": http_get("SITE/")["body"]})', now=NOW + 600, **options).content
        == "here"
    )


def test_no_tick_asks_until_the_rest_is_over(world, chat, site):
    site["/"] = "one"
    chat.start(WATCH.replace("SITE", site.url("")), "*/5 * * * *")
    site["/"], site.requests[:] = Reply("", 429, {"Retry-After": 3600}), []
    world.wait(HOUR)
    assert len(site.requests) == 1
    site["/"] = "two"
    world.wait(HOUR / 2)
    assert chat.inbox("result")[-1]["content"] == "two"
