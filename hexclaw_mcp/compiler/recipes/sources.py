"""Where a page's entries are: in a feed, in a list of links, or in JSON."""

import json
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from hexclaw_mcp.compiler import survey
from hexclaw_mcp.compiler.recipes.looking import Look, Pages
from hexclaw_mcp.compiler.recipes.scripts import quoted
from hexclaw_mcp.compiler.survey import Page, literal
from hexclaw_mcp.hosts import ANY_PUBLIC, host_of, is_local, is_url
from hexclaw_mcp.outcomes import Exchange
from hexclaw_mcp.sandbox.recordings import outage
from hexclaw_mcp.secret_names import SECRET_MARK

_FEED = "feed_parse(body, allow_empty = True)"
_SHORT_PAGE = 800
_CLEAR_LEAD = 2


@dataclass(frozen=True)
class Source:
    kind: str
    url: str
    """As Starlark."""
    entries: str
    """Starlark for the entries in `body`, each with an id, a title and a link."""


def source_of(pages: Pages, page: Page, look: Look, wants_feed: bool, names_entries: bool) -> Source | None:
    """A site's feed may cover more than this page does, so a list on the page outranks a feed that differs."""
    url = literal(page.url)
    if look.kind == "feed":
        return Source("feed", url, _FEED)
    if outage(page.exchange):
        return Source("feed", url, _FEED) if {each.kind for each in pages.looks} == {"feed", "unreadable"} else None
    if look.kind == "json":
        return Source("JSON list", url, entries) if (entries := pages.read(_records, page)) else None
    if look.kind != "html":
        return None
    links, feed_url = pages.read(_list_and_feed, page)
    titles = _linked_titles(pages, page, feed_url)
    if titles is not None:
        is_front = names_entries or len(look.text) < _SHORT_PAGE or not urlsplit(page.url).path.strip("/")
        if wants_feed or (titles and all(title in look.text for title in titles)) or (is_front and not links):
            return Source("feed", quoted(feed_url), _FEED)
    entry = '{"id": a["href"], "title": a["text"], "link": a["href"]}'
    return Source("list", url, f'[{entry} for a in select(body, {quoted(links)}) if a.get("href")]') if links else None


def _linked_titles(pages: Pages, page: Page, url: str) -> list[str] | None:
    """A page may point to a feed on its own host, or from one public host to another."""
    host = host_of(page.exchange.final_url)
    if not is_url(url) or SECRET_MARK.search(url) or (host_of(url) != host and is_local(host)):
        return None
    feed = survey.fetch(pages.sandbox, url, [host] if is_local(host) else [host, ANY_PUBLIC])
    return None if feed.error else pages.read(_newest_titles, feed)


def _newest_titles(exchange: Exchange) -> list[str] | None:
    from hexclaw_mcp.pages.feeds import read_feed

    feed = read_feed(exchange.body, exchange.final_url)
    return [entry["title"] for entry in feed.entries[:5] if entry["title"]] if feed else None


def _list_and_feed(exchange: Exchange) -> tuple[str, str]:
    from hexclaw_mcp.pages.feeds import feed_links
    from hexclaw_mcp.pages.lists import main_list

    found = main_list(exchange.body, exchange.final_url)
    feeds = [link.url for link in feed_links(exchange.body, exchange.final_url) if "comment" not in link.url]
    return found.links if found else "", feeds[0] if feeds else ""


def _records(exchange: Exchange) -> str:
    from hexclaw_mcp.pages.embedded import record_lists

    lists = record_lists(json.loads(exchange.body))
    if not lists or not (best := lists[0]).title_key or not (best.id_key or best.link_key):
        return ""
    rivals = [other for other in lists if other.path[: len(best.path)] != best.path]
    if any(other.score * _CLEAR_LEAD > best.score for other in rivals):
        return ""

    def field(key: str) -> str:
        """A key that every record has is required, so that its loss fails the run."""
        is_everywhere = all(key in record for record in best.records)
        return f"r[{quoted(key)}]" if is_everywhere else f"r.get({quoted(key)})"

    link = f'str({field(best.link_key)} or "")' if best.link_key else '""'
    if str(best.records[0].get(best.link_key)).startswith("/"):
        link = f"{quoted(urljoin(exchange.final_url, '/').rstrip('/'))} + {link}"
    entry = f'{{"id": {field(best.id_key or best.link_key)}, "title": str({field(best.title_key)}), "link": {link}}}'
    return f"[{entry} for r in json_decode(body){''.join(f'[{quoted(key)}]' for key in best.path)}]"
