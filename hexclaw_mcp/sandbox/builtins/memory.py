"""Builtins that remember from one run to the next."""

import json
from typing import Any

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.sandbox.run import Run
from hexclaw_mcp.sandbox.scopes import STATE, Scope, fingerprint

SAMPLE = 3
_ENTRY_FIELDS = {"id", "title", "link", "published"}
_ELEMENT_FIELDS = {"text", "html"}


def state_get(run: Run, key: str, default: Any = None) -> Any:
    stored = run.memory.get(STATE + key)
    return default if stored is None else json.loads(stored)


def state_set(run: Run, key: str, value: Any) -> None:
    run.remember(STATE + key, json.dumps(value, ensure_ascii=False))


def only_new(
    run: Run, items: list[Any], key: Any = None, scope: str | int | None = None, first: str | None = None
) -> list[int]:
    """Gives positions, which the prelude turns into items. A key function arrives as {"values": [...]}."""
    if first not in (None, "all", "none"):
        raise Refusal(f'only_new: first is {first!r}. Pass first = "all", or leave it out')
    memory = run.scope("" if scope is None else str(scope))
    identities = _identities(items, key)
    new = [position for position, identity in enumerate(identities) if memory.admit(fingerprint(identity))]
    if not memory.first_sight:
        backlog = _backlog(run, memory, {position: items[position] for position in new})
        return [position for position in new if position not in backlog]
    trial = run.request.mode == "trial"
    if first == "all":
        memory.kept = not trial
        return new[:SAMPLE] if trial else new
    memory.down = sorted(_down(run))
    return new[:SAMPLE] if trial else []


def _identities(items: list[Any], key: Any) -> list[str]:
    if key is None:
        keys = [None] * len(items)
    elif isinstance(key, dict):
        keys = key["values"]
    else:
        fields = key if isinstance(key, list) else [key]
        for field in fields:
            if items and not any(isinstance(item, dict) and field in item for item in items):
                raise Refusal(f"only_new: no item has the key {field!r}. Name a field of {_text(items[0])[:200]}")
        keys = [_pick(item, key) for item in items]
    return [
        _text(_own_identity(item) if value in (None, "") else value) for item, value in zip(items, keys, strict=True)
    ]


def _pick(item: Any, key: Any) -> Any:
    if isinstance(key, list):
        return [_pick(item, field) for field in key]
    return item.get(key) if isinstance(item, dict) else None


def _own_identity(item: Any) -> Any:
    """An entry's dates and an element's markup change while it stays the same item."""
    if isinstance(item, dict) and item.keys() >= _ENTRY_FIELDS:
        return item["id"] or item["link"] or item["title"] or item.get("summary") or item
    if isinstance(item, dict) and item.keys() >= _ELEMENT_FIELDS:
        return item.get("href") or item["text"] or item
    return item


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)


def _down(run: Run) -> set[str]:
    latest = {page.exchange.url: page for page in run.session.pages}
    return {url for url, page in latest.items() if not page.ok}


def _backlog(run: Run, memory: Scope, new: dict[int, Any]) -> set[int]:
    """The new items that come from a page that was down at first sight, so that this is its first sight."""
    up = {page.exchange.url for page in run.session.pages if page.ok}
    back = up.intersection(memory.down)
    if memory.down and not (back or memory.seen or _down(run)):
        back = up.union(memory.down)  # Its URL has changed since, as one with a date in it does.
    memory.returned |= back
    if not back:
        return set()
    pages = {page.exchange.url: page.text + run.lookups.text_from(page) for page in run.session.pages if page.ok}
    sources = {position: _sources(item, pages) for position, item in new.items()}
    # An item that cannot be traced is news, unless the scope has yet to see anything at all.
    return {position for position, urls in sources.items() if urls <= back and (urls or not memory.seen)}


def _sources(item: Any, pages: dict[str, str]) -> set[str]:
    """The pages that an item may have come from, going by the longest of its texts that any of them holds."""
    for text in sorted(filter(None, _texts(item)), key=len, reverse=True):
        if urls := {url for url, page in pages.items() if text in page}:
            return urls
    return set()


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _texts(part)]
    return [_text(value)]
