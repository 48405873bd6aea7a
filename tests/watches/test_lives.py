"""A watch that took one call lives through an edit, a redesign and a roll-back, with nothing lost or repeated."""

import pytest

from harness.site import Reply
from tests.connectors.services import GitHub

HOUR = 3600


@pytest.fixture
def heard(world, chat):
    """The titles of the items that are delivered in the next two hours."""

    def heard():
        world.wait(2 * HOUR)
        blocks = (block for message in chat.inbox("result") for block in message["content"].split("\n\n"))
        return sorted(block.partition("\n")[0] for block in blocks)

    return heard


def under(rent):
    return [{"field": "rent", "op": "<", "value": rent}]


PLAIN = '<div class="flat"><h3><a href="/flat/{n}">Bright flat {n}</a></h3><span class="rent">{rent}</span>{size}</div>'
RENAMED = PLAIN.replace('"flat"', '"offer"').replace('"rent"', '"amount"')
NESTED = (
    '<article class="tile"><header><h2><a href="/flat/{n}">Bright flat {n}</a></h2></header>'
    '<div class="facts"><p><b class="amount">{rent}</b></p>{size}</div></article>'
)


def flats(row, rents):
    rows = (row.format(n=n, rent=rent, size=f"<i>{40 + n} m²</i>") for n, rent in sorted(rents.items(), reverse=True))
    return f'<title>Flats</title><nav><a href="/">Home</a></nav><main><h1>Flats to let</h1>{"".join(rows)}</main>'


@pytest.mark.parametrize("redesigned", [RENAMED, NESTED], ids=["renamed", "nested"])
@pytest.mark.parametrize("selector", [{}, {"selector": "div.flat"}], ids=["found", "given"])
def test_flats_under_a_rent(chat, site, watch, heard, selector, redesigned):
    rents = {1: "1.040 €", 2: "1.650 €", 3: "980 €", 4: "2.100 €", 5: "1.700 €"}

    def publish(row, more):
        rents.update(more)
        site["/"] = flats(row, rents)

    publish(PLAIN, {})
    job = watch(kind="items", urls=[site.url()], fields={"rent": ".rent"}, where=under(1400), **selector)
    publish(PLAIN, {6: "1.300 €", 7: "1.500 €"})
    assert heard() == ["Bright flat 6"]

    publish(PLAIN, {8: "1.100 €"})
    chat.update_job(job=job, watch={"where": under(1200)})
    publish(PLAIN, {9: "1.900 €"})
    assert heard() == ["Bright flat 8"]

    publish(redesigned, {10: "1.150 €", 11: "1.800 €"})
    assert heard() == ["Bright flat 10"]
    assert chat.show_script(job=job)["versions"][-1]["author"] == "rule"
    assert chat.job(job)["watch"]["where"] == under(1200)

    publish(redesigned, {12: "990 €"})
    chat.update_job(job=job, version=1)
    publish(redesigned, {13: "1.350 €", 14: "1.450 €"})
    assert heard() == ["Bright flat 12", "Bright flat 13"]
    assert (chat.job(job)["watch"]["where"], heard()) == (under(1400), [])


def rss(n, titles):
    items = (f"<item><title>{t}</title><link>/{n}/{t.replace(' ', '-')}</link></item>" for t in titles)
    return f'<rss version="2.0"><channel><title>Notes</title>{"".join(items)}</channel></rss>'


def atom(n, titles):
    """Its entries have ids of their own, as they do when a site moves to another generator."""
    entry = '<entry><id>tag:notes,2026:{n}-{slug}</id><title>{t}</title><link href="/{n}/{slug}"/></entry>'
    entries = (entry.format(n=n, t=t, slug=t.replace(" ", "-")) for t in titles)
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Notes</title>{"".join(entries)}</feed>'


def json_feed(n, titles):
    items = [{"id": f"{n}:{t}", "title": t, "url": f"/{n}/{t.replace(' ', '-')}"} for t in titles]
    return {"version": "https://jsonfeed.org/version/1.1", "title": "Notes", "items": items}


def test_a_hundred_feeds_without_two_words(chat, site, watch, heard):
    titles, forms = {n: [f"Old {n}", f"Older {n}"] for n in range(100)}, dict.fromkeys(range(100), rss)

    def publish(news):
        for n, title in news.items():
            titles[n].insert(0, title)
        for n, form in forms.items():
            site[f"/{n}"] = form(n, titles[n])

    publish({})
    job = watch(kind="items", urls=[site.url(f"/{n}") for n in range(100)], exclude=["sponsored", "ferry"])
    publish({3: "Sponsored post", 50: "Ferry times", 99: "Herons"})
    assert heard() == ["Herons"]

    publish({4: "Otters"})
    chat.update_job(job=job, watch={"exclude": ["sponsored", "ferry", "tram"]})
    publish({5: "Tram line"})
    assert heard() == ["Otters"]

    forms.update(dict.fromkeys(range(40), atom) | dict.fromkeys(range(90, 100), json_feed))
    publish({4: "Beavers", 6: "Sponsored again", 99: "Storks"})
    assert heard() == ["Beavers", "Storks"]

    publish({7: "Badgers"})
    chat.update_job(job=job, version=1)
    publish({8: "Tram depot", 9: "Ferry sold"})
    assert heard() == ["Badgers", "Tram depot"]
    assert (chat.job(job)["watch"]["exclude"], heard()) == (["sponsored", "ferry"], [])


def test_a_repositorys_releases_without_release_candidates(chat, site, clock, watch, heard):
    github = GitHub(site, clock)

    def release(*tags):
        for tag in tags:
            github.add("releases", tag, prerelease="rc" in tag, body="All that was in the last rc.")

    release("v1.0.0")
    job = watch(kind="items", urls=[f"{github.url}/releases"], exclude=["rc"])
    release("v1.1.0-rc1", "v1.1.0-rc.2", "v1.1.0")
    assert heard() == ["v1.1.0"]

    release("v1.1.1")
    chat.update_job(job=job, watch={"exclude": ["rc", "beta"]})
    release("v1.2.0-beta")
    assert heard() == ["v1.1.1"]

    # The API keeps its form. What does change is the repository's name, and with it every link.
    def moved(request):
        if "/acme/tool" in request.path:
            return Reply("", 301, {"Location": site.url(request.path.replace("/acme/tool", "/acme/kit"))})
        request.path = request.path.replace("/acme/kit", "/acme/tool")
        return github.answer(request)

    github.fault, github.url = moved, site.url("/acme/kit")
    for row in github.rows["releases"]:
        row["html_url"] = row["html_url"].replace("/tool", "/kit")
    release("v1.2.0-rc1", "v1.2.0")
    assert heard() == ["v1.2.0"]

    release("v1.2.1")
    chat.update_job(job=job, version=1)
    release("v1.3.0-beta", "v1.3.0-rc1")
    assert heard() == ["v1.2.1", "v1.3.0-beta"]
    assert (chat.job(job)["watch"]["exclude"], heard()) == (["rc"], [])


def test_a_feed_that_changes_its_format_and_its_time_zone_repeats_nothing(site, watch, heard):
    site["/"] = rss(1, ["Old"]).replace("</item>", "<pubDate>Mon, 05 Jan 2026 23:00:00 GMT</pubDate></item>")
    watch(kind="items", urls=[site.url()])
    site["/"] = atom(1, ["New", "Old"]).replace("</entry>", "<published>2026-01-06T07:00:00+08:00</published></entry>")
    assert heard() == ["New"]
