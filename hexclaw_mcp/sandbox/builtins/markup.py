"""Builtins that read pages and feeds."""

from typing import Any

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.pages import elements, feeds, text
from hexclaw_mcp.sandbox.run import Run
from hexclaw_mcp.sandbox.session import Page

Html = str | dict
"""A page, or an element that `select` gave."""


def select(run: Run, html: Html, css: str, allow_empty: bool = False) -> list[dict[str, str]]:
    markup = _markup(html)
    page = run.page_of(markup)
    source = page or run.lookups.source_of(markup) or _latest(run)
    found = elements.select(markup, css, source.exchange.final_url if source else "")
    if source:
        run.lookups.keep(source, found)
    if not allow_empty:
        run.lookups.note("select", css, page, bool(found))
    return found


def feed_parse(run: Run, text: str, allow_empty: bool = False) -> list[dict[str, str]]:
    page = run.page_of(text)
    try:
        entries = feeds.parse_feed(text, page.exchange.final_url if page else "")
    except Refusal as refusal:
        raise Refusal(f"{refusal}{origin(page)}") from None
    if page:
        run.lookups.keep(page, entries)
    if not allow_empty:
        run.lookups.note("feed_parse", "", page, bool(entries))
    return entries


def html_text(run: Run, html: Html) -> str:
    return text.html_text(_markup(html))


def article_text(run: Run, html: Html) -> str:
    return text.article_text(_markup(html))


def origin(page: Page | None) -> str:
    return f" (the text is from {page.exchange.url}, HTTP {page.exchange.status})" if page else ""


def _latest(run: Run) -> Page | None:
    return next((page for page in reversed(run.session.pages) if page.ok), None)


def _markup(html: str | dict[str, Any]) -> str:
    markup = html if isinstance(html, str) else html.get("html")
    if not isinstance(markup, str):
        raise Refusal('html must be text or an element from select. For a response, pass its ["body"]')
    return markup
