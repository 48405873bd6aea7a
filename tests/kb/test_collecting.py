"""Nothing that is stored is taken for something else, and a collected entry gets its article."""

import pytest

from harness.site import Reply
from hexclaw_mcp.core.limits import DAY, HOUR


def feed(*links, summary="Comments"):
    items = "".join(
        f"<item><title>Story {link.rpartition('/')[2]}</title><link>{link}</link>"
        f"<description>{summary}</description></item>"
        for link in links
    )
    return f'<rss version="2.0"><channel><title>Links</title>{items}</channel></rss>'


def article(word):
    return f"<article><p>The {word} returned to the marsh this spring, and has stayed there since.</p></article>"


def collected(chat, query=""):
    hits = chat.search_kb(query=query, limit=200)["results"]
    return {hit["title"]: hit for hit in hits if hit["title"].startswith("Story")}


@pytest.fixture
def collect(world, chat, site):
    """Start collecting a feed, publish entries with these links, and let one run pass."""

    def collect(*links, summary="Comments", **options):
        site["/rss"] = feed("/old")
        job = chat.start(prompt=f"Save new articles from {site.url('/rss')} to my knowledge base", **options)
        site["/rss"] = feed(*links, "/old", summary=summary)
        world.wait(HOUR)
        return job

    return collect


def test_entries_with_one_summary_are_a_document_each_with_its_article(chat, site, collect):
    for number in range(10):
        site[f"/{number}"] = article(f"bird{number}")
    collect(*(f"/{number}" for number in range(10)))
    assert len(collected(chat)) == 10
    assert [hit["source"] for hit in collected(chat, "bird7").values()] == [site.url("/7")]


@pytest.mark.parametrize("granted", [True, False])
def test_an_article_on_another_host_is_fetched_only_if_that_is_granted(chat, other_site, collect, granted):
    other_site["/1"] = other_site["/2"] = article("heron")
    job = collect(other_site.url("/1"), other_site.url("/2"), hosts=[other_site.host] * granted)
    assert (len(collected(chat)), len(collected(chat, "heron"))) == (2, 2 * granted)
    assert bool(other_site.requests) == granted
    assert ("`hosts`" in "".join(chat.runs(job)[-1]["logs"])) != granted


@pytest.mark.parametrize(
    ("links", "summary", "anywhere"),
    [
        (["https://a.example/1", "https://b.example/2", "/3"], "Comments", True),
        (["https://a.example/1", "/2", "/3", "/4"], "Comments", False),
        (["https://a.example/1", "https://b.example/2"], "The whole text. " * 100, False),
        (["http://localhost:1/1", "http://localhost:1/2"], "Comments", False),
    ],
    ids=["aggregator", "blog", "whole texts", "local links"],
)
def test_the_draft_asks_for_public_hosts_where_the_articles_are_elsewhere(chat, site, links, summary, anywhere):
    site["/rss"] = feed(*links, summary=summary)
    draft = chat.create_job(prompt=f"Save new articles from {site.url('/rss')} to my knowledge base every hour")
    assert set(draft["job"]["hosts"]) == {site.host, *["*"] * anywhere}


def test_an_article_that_is_down_is_fetched_later_and_replaces_its_stub(world, chat, site, collect):
    site["/1"] = Reply("Busy", 503)
    collect("/1")
    assert site.url("/1") in collected(chat)["Story 1"]["snippet"]
    world.wait(5 * HOUR)
    site["/1"] = article("heron")
    world.wait(DAY)
    assert [hit["snippet"][:9] for hit in chat.search_kb(query="story")["results"] if hit["title"] == "Story 1"] == [
        "The heron"
    ]
    assert len(chat.inbox()) == 1
    asked = len(site.received("/1"))
    world.wait(DAY)
    assert len(site.received("/1")) == asked


def test_an_article_that_stays_down_is_asked_for_ever_less_and_then_no_more(world, chat, site, collect):
    site["/1"] = Reply("Busy", 503)
    job = collect("/1", schedule="@hourly")
    for _ in range(80):
        world.sleep(DAY)
        chat.run_job(job=job)
    assert 4 <= len(site.received("/1")) <= 8
    assert list(collected(chat)) == ["Story 1"]


def test_articles_beyond_one_runs_share_come_with_the_next(world, chat, site, collect):
    for number in range(30):
        site[f"/{number}"] = article("heron")
    collect(*(f"/{number}" for number in range(30)))
    assert (len(collected(chat)), len(collected(chat, "heron"))) == (30, 25)
    world.wait(HOUR)
    assert len(collected(chat, "heron")) == 30


@pytest.mark.parametrize(
    "page",
    [Reply(b"%PDF-1.7", headers={"Content-Type": "application/pdf"}), Reply("Gone", 404), Reply(b"x" * 70_000_000)],
    ids=["pdf", "gone", "huge"],
)
def test_a_link_to_no_article_keeps_the_summary_and_fails_nothing(chat, site, collect, page):
    site["/1"] = page
    job = collect("/1", summary="Herons are back in the marsh.")
    assert collected(chat)["Story 1"]["snippet"] == "Herons are back in the marsh."
    assert chat.runs(job)[-1]["status"] == "success"


def test_a_feed_with_whole_texts_is_not_followed(chat, site, collect):
    collect("/1", summary="Herons are back. " * 100)
    assert (list(collected(chat, "herons")), site.received("/1")) == (["Story 1"], [])
