"""Builtins that remember from one run to the next."""

import json
from typing import Any

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.memory import Memory, Scope, fingerprint
from hexclaw_mcp.sandbox.heirs import FUNCTION, Heir, Sighting
from hexclaw_mcp.sandbox.placeholders import as_first_seen
from hexclaw_mcp.sandbox.run import Evaluation
from hexclaw_mcp.sandbox.traits import as_text, is_newest_first, name_of, page_texts, pages_down, sources_of, time_of

SAMPLE = 3
_ENTRY_FIELDS = {"id", "title", "link", "published"}
_ELEMENT_FIELDS = {"text", "html"}


def state_get(run: Evaluation, key: str, default: Any = None) -> Any:
    return run.memory.state.get(key, default)


def state_set(run: Evaluation, key: str, value: Any) -> None:
    run.remember(Memory.of(state={key: value}))


def only_new(
    run: Evaluation, items: list[Any], key: Any = None, scope: str | int | None = None, first: str | None = None
) -> list[int]:
    """Gives positions, which the prelude turns into items. A key function arrives as {"values": [...]}."""
    if first not in (None, "all", "none"):
        raise Refusal(f'only_new: first is {first!r}. Pass first = "all", or leave it out')
    name, trial = "" if scope is None else str(scope), run.request.mode == "trial"
    memory, heir = run.scope(name), Heir(run, name, key_name := FUNCTION if isinstance(key, dict) else json.dumps(key))
    sightings = []
    for item, identity in zip(items, _identities(items, key), strict=True):
        mark = fingerprint(as_first_seen(identity, run.request.secrets, lambda text: fingerprint(text) in memory.seen))
        sightings.append(Sighting(item, identity, mark, name_of(item)))
    new = {position: each for position, each in enumerate(sightings) if memory.admit(each.mark, each.name)}
    memory.key, memory.edit, memory.is_blank = key_name, heir.edit, not memory.present
    if memory.first_sight:
        memory.news_at = run.request.now
    if memory.first_sight and first == "all":
        memory.kept = not trial
        return list(new)[:SAMPLE] if trial else _portion(run, memory, new)
    if heir.is_due:
        old = heir.old_news(memory, sightings)
    elif memory.first_sight:
        old, memory.unread = {each.mark for each in sightings}, lambda: pages_down(run)
    else:
        old = _backlog(run, memory, list(new.values()))
    news = {position: each for position, each in new.items() if each.mark not in old}
    if trial:  # Nothing is sent, so what it finds stays new.
        memory.owed.update(each.mark for each in news.values())
        if memory.first_sight and not news:
            return list(new)[:SAMPLE]
    return _portion(run, memory, news)


def _portion(run: Evaluation, memory: Scope, news: dict[int, Sighting]) -> list[int]:
    """As many as this run can handle. The oldest go first, since they are the first to leave a page."""
    portion, positions = run.portion, list(news)
    portion.size = portion.size or memory.portion or None
    if (count := portion.take(len(news))) < len(news):
        from_end = is_newest_first([each.item for each in news.values()]) is not False
        positions = positions[len(news) - count :] if from_end else positions[:count]
        memory.owed.update(news[position].mark for position in news.keys() - set(positions))
    memory.portion = (portion.size or 0) if memory.owed else 0
    if positions and run.request.mode != "trial":
        latest = max(time_of(news[position].item) or run.request.now for position in positions)
        memory.news_at = max(memory.news_at, min(latest, run.request.now))
    return positions


def _identities(items: list[Any], key: Any) -> list[str]:
    if key is None:
        keys = [None] * len(items)
    elif isinstance(key, dict):
        keys = key["values"]
    else:
        fields = key if isinstance(key, list) else [key]
        for field in fields:
            if items and not any(isinstance(item, dict) and field in item for item in items):
                raise Refusal(f"only_new: no item has the key {field!r}. Name a field of {as_text(items[0])[:200]}")
        keys = [_pick(item, key) for item in items]
    return [
        as_text(_own_identity(item) if value in (None, "") else value) for item, value in zip(items, keys, strict=True)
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


def _backlog(run: Evaluation, memory: Scope, new: list[Sighting]) -> set[str]:
    """The marks of new items from a page that was down at first sight, so that this is its first sight."""
    up = {page.exchange.url for page in run.session.pages if page.ok}
    back = up.intersection(memory.down)
    if memory.down and not (back or memory.seen or pages_down(run)):
        back = up.union(memory.down)  # Its URL has changed since, as one with a date in it does.
    memory.returned |= back
    if not back:
        return set()
    pages = page_texts(run)
    sources = {each.mark: sources_of(each.item, pages) for each in new}
    # An item that cannot be traced is news, unless the scope has yet to see anything at all.
    return {mark for mark, urls in sources.items() if urls <= back and (urls or not memory.seen)}
