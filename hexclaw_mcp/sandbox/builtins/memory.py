"""Builtins that remember from one run to the next."""

import json
from typing import Any

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.sandbox.run import Run
from hexclaw_mcp.sandbox.scopes import Scope, fingerprint

SAMPLE = 3
_ENTRY_FIELDS = {"id", "title", "link", "published"}
_ELEMENT_FIELDS = {"text", "html"}


def state_get(run: Run, key: str, default: Any = None) -> Any:
    stored = run.memory.get(f"state:{key}")
    return default if stored is None else json.loads(stored)


def state_set(run: Run, key: str, value: Any) -> None:
    run.remember(f"state:{key}", json.dumps(value, ensure_ascii=False))


def only_new(
    run: Run, items: list, key: Any = None, scope: str | int | None = None, first: str | None = None
) -> list[int]:  # type: ignore[type-arg]
    """Gives the positions of the new items. The prelude picks them, and turns a key function into {"values": ...}."""
    if first not in (None, "all", "none"):
        raise Refusal(
            f'only_new: first is {first!r}. Pass first = "all" to get the items at first sight, or leave it out'
        )
    name = f"seen:{'' if scope is None else scope}"
    memory = run.scopes.get(name) or run.scopes.setdefault(name, Scope(run.memory.get(name)))
    identities = _identities(items, key)
    new = [position for position, identity in enumerate(identities) if memory.admit(fingerprint(identity))]
    if not memory.first_sight:
        backlog = _backlog(
            run, memory, {position: [identities[position], items[position]] for position in new}
        )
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
                raise Refusal(
                    f"only_new: no item has the key {field!r}. Name a field of {_text(items[0])[:200]}"
                )
        keys = [_pick(item, key) for item in items]
    return [
        _text(_own_identity(item) if value in (None, "") else value)
        for item, value in zip(items, keys, strict=True)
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
    down = _down(run)
    back = {page.exchange.url for page in run.session.pages if page.ok} & set(memory.down)
    if not memory.seen and not down:
        back = set(memory.down)  # Its URL may have changed since, as one with a date in it does.
    memory.returned |= back
    if not back:
        return set()
    sources = {position: _source(run, item) for position, item in new.items()}
    return {
        p
        for p, url in sources.items()
        if url in back or (not memory.seen and (url is None or len(run.session.pages) == 1))
    }


def _source(run: Run, value: Any) -> str | None:
    """The URL of the page that an item came from, going by its longest text that some page holds."""
    for text in sorted(filter(None, _texts(value)), key=len, reverse=True):
        holders = (page for page in run.session.pages if page.ok and text in page.text)
        if page := run.lookups.source_of(text) or next(holders, None):
            return page.exchange.url
    return None


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [
            text for part in (value.values() if isinstance(value, dict) else value) for text in _texts(part)
        ]
    return [_text(value)]
