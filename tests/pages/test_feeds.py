import json

import pytest

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.pages.feeds import feed_links, parse_feed

ENTRY = {
    "id": "a1",
    "title": "Tea & 镕",
    "link": "https://x.test/post/1",
    "published": "2026-03-04T10:00:00+08:00",
    "summary": "Short",
    "content": "<p>Long <b>text</b></p>",
}
ITEM = (
    '<guid isPermaLink="false">a1</guid><title>Tea &amp; 镕</title><link>/post/1</link>'
    "<pubDate>Wed, 04 Mar 2026 10:00:00 +0800</pubDate><description>Short</description>"
    "<content:encoded><![CDATA[<p>Long <b>text</b></p>]]></content:encoded>"
)
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/post/"><entry><id>a1</id>
<title type="html">&lt;i>Tea&lt;/i> &amp;amp; 镕</title><link rel="edit" href="/edit"/><link href="1"/>
<updated>2026-03-04T10:00:00+08:00</updated><summary>Short</summary>
<content type="xhtml"><p xmlns="http://www.w3.org/1999/xhtml">Long <b>text</b></p></content></entry></feed>"""
JSON_ITEM = {
    "id": "a1",
    "title": "Tea & 镕",
    "url": "/post/1",
    "date_published": ENTRY["published"],
    "summary": "Short",
    "content_html": ENTRY["content"],
}


def rss(*items):
    return (
        '<?xml version="1.0" encoding="gb2312"?>\n<rss xmlns:content="http://purl.org/rss/1.0/modules/content/">'
        f"<channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"
    )


def ids(*items):
    return [entry["id"] for entry in parse_feed(rss(*items))]


@pytest.mark.parametrize(
    "text",
    [
        rss(ITEM),
        "\ufeff\r\n" + rss(ITEM),
        rss(ITEM.replace("&amp;", "&")),
        rss(ITEM) + "<b>Warning</b> from the server",
        ATOM,
        json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [JSON_ITEM]}),
    ],
)
def test_every_format_gives_the_same_entry(text):
    assert parse_feed(text, "https://x.test/feed") == [ENTRY]


def test_rdf_is_read_and_what_is_missing_is_empty():
    text = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
    <channel/><item><link>https://x.test/1</link></item></rdf:RDF>"""
    assert parse_feed(text) == [dict.fromkeys(ENTRY, "") | dict.fromkeys(("id", "link"), "https://x.test/1")]


@pytest.mark.parametrize("item", ["<title>A</title>", "<link>https://x.test/1</link>", "<description>A</description>"])
def test_an_id_outlasts_a_changing_date(item):
    assert ids(f"{item}<pubDate>2026-01-01</pubDate>") == ids(f"{item}<pubDate>2026-01-02</pubDate>")


def test_entries_that_all_link_to_one_page_keep_their_own_ids():
    old, new = (f"<title>{title}</title><link>https://x.test/status</link>" for title in "AB")
    assert ids(new, old) == ids(new) + ids(old)
    assert ids(new) != ids(old)


@pytest.mark.parametrize("tag", ["title", "description", "pubDate"])
def test_entries_sharing_a_guid_are_told_apart(tag):
    assert len(set(ids(*(f"<guid>same</guid><{tag}>2026-01-0{n}</{tag}>" for n in (1, 2))))) == 2


def test_an_empty_feed_has_no_entries():
    assert parse_feed(rss()) == []


@pytest.mark.parametrize("text", ["https://x.test/feed", "<!DOCTYPE html><html><rss>", '{"items": []}', ""])
def test_what_is_no_feed_is_refused_showing_its_start(text):
    with pytest.raises(Refusal) as refusal:
        parse_feed(text)
    assert repr(text) in str(refusal.value)


def test_a_path_is_not_opened(tmp_path):
    (tmp_path / "feed.xml").write_text(rss("<title>A</title>"))
    with pytest.raises(Refusal, match="Not an RSS"):
        parse_feed(str(tmp_path / "feed.xml"))


def test_a_feed_cut_short_is_refused():
    with pytest.raises(Refusal, match="cut off"):
        parse_feed(rss(ITEM)[:-60])


def test_the_main_feed_comes_before_that_of_comments():
    html = """<link rel="alternate" type="application/rss+xml" title="Comments Feed" href="/c">
    <link rel="alternate" type="application/json" href="/api"><link rel="alternate" hreflang="de" href="/de">
    <link rel="Alternate" type="application/atom+xml" title="Posts" href="/atom">"""
    assert [link.url for link in feed_links(html, "https://x.test/")] == [
        "https://x.test/atom",
        "https://x.test/c",
    ]
