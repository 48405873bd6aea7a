"""A request that adds to a job's own: "also watch URL"."""

import re

from hexclaw_mcp.core.urls import urls_in
from hexclaw_mcp.sentences.masks import URL, masked
from hexclaw_mcp.sentences.words import KEEP_WATCH, compiled

_ALSO = (
    r"^[\s,]*(?:and|plus)\b|\b(?:also|too|as well|in addition|additionally|add|include)\b"
    r"|另外|同时|此外|[再还也]|[增添追]加|加上"
)
_INSTEAD = r"\b(?:instead|replace|rather)\b|[改换][成为到]|替换"


def addition(old: str, new: str) -> str | None:
    """The new request without its "also". None if it is a whole request."""
    had, urls, words = urls_in(old), urls_in(new), masked(new)
    also = list(compiled(_ALSO).finditer(words))
    if not (had and urls and also) or set(had) & set(urls) or compiled(_INSTEAD).search(words):
        return None
    for found in reversed(also):
        new = new[: found.start()] + new[found.end() :]
    return new.strip(" ,，")


def is_bare(added: str) -> bool:
    """Whether an addition names its sources, and nothing that the job might not do."""
    return not re.search(
        r"[^\s,.;:!，。、；：！和]", compiled(rf"{KEEP_WATCH}|\b(?:follow|and)\b|{URL}").sub("", masked(added))
    )


def with_urls(prompt: str, urls: list[str]) -> str:
    """The request with more URLs after its last one."""
    if not (had := urls_in(prompt)):
        return prompt
    before, last, after = prompt.rpartition(had[-1])
    return f"{before}{', '.join([last, *urls])}{after}"
