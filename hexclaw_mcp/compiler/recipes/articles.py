"""Whether a collector must leave its source's site to get the articles."""

from hexclaw_mcp.hosts import host_of, is_local, is_url
from hexclaw_mcp.outcomes import Exchange

_SHARE_ELSEWHERE = 1 / 3


def are_elsewhere(exchange: Exchange) -> bool:
    """Whether many entries of a feed or a list only link to other public hosts, as an aggregator's do."""
    from hexclaw_mcp.pages.elements import select
    from hexclaw_mcp.pages.feeds import read_feed
    from hexclaw_mcp.pages.lists import main_list
    from hexclaw_mcp.sandbox.builtins.articles import WHOLE_CHARS, text_of

    body, url = exchange.body, exchange.final_url
    if feed := read_feed(body, url):
        links = [entry["link"] if len(text_of(entry)) < WHOLE_CHARS else "" for entry in feed.entries]
    else:
        found = main_list(body, url)
        links = [link.get("href", "") for link in select(body, found.links, url)] if found else []
    own = {host_of(exchange.url), host_of(url)}
    elsewhere = [host for host in map(host_of, filter(is_url, links)) if host not in own and not is_local(host)]
    return len(elsewhere) > len(links) * _SHARE_ELSEWHERE
