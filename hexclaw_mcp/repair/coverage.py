"""Whether a candidate reads the list that the old script did, and as much of it."""

from collections.abc import Iterator

from hexclaw_mcp.repair.behaviour import Behaviour
from hexclaw_mcp.repair.rows import Row, cut_off, is_like
from hexclaw_mcp.repair.rules.source import filters_in
from hexclaw_mcp.repair.texts import words


def faults(old: Behaviour, new: Behaviour) -> Iterator[str]:
    yield from _other_list(old, new)
    yield from _cut_list(old, new)


def has_no_match_today(old: Behaviour, new: Behaviour) -> bool:
    """It reads a list through the old script's filter, and what used to pass that filter has left the page."""
    if new.all_items or new.told or not 0 < len(old.rows) <= 2 * len(new.rows):
        return False
    if any(new.content.shows(row.label) for row in old.told):
        return False
    return _keeps_filter(old, new)


def _keeps_filter(old: Behaviour, new: Behaviour) -> bool:
    was, now = (behaviour.sandbox.call(filters_in, behaviour.request.script) for behaviour in (old, new))
    return bool(was) and was == now


def _other_list(old: Behaviour, new: Behaviour) -> Iterator[str]:
    if (strays := _in_furniture(new)) and not _in_furniture(old):
        yield f"It reads the page's navigation, sidebar or footer, such as {strays[0].label!r:.150}."
    if old.all_items:
        return  # What only_new gets is compared more closely, as the job's memory.
    staying = [row for row in old.told if new.content.shows(row.label)]
    read = new.output.union(words([row.value for row in new.rows]))
    if 2 * len(staying) > len(old.told) > 1 and not any(row.told & read for row in staying):
        yield f"It misses items that the job used to read and that are still on the page: {staying[0].label!r:.150}."


def _in_furniture(behaviour: Behaviour) -> list[Row]:
    """The rows that stand only in the page's furniture, if most do. A filter may let none pass today."""
    rows = behaviour.told or (behaviour.rows if behaviour.items else [])
    strays = [row for row in rows if behaviour.page.shows(row.label) and not behaviour.main.shows(row.label)]
    return strays if 2 * len(strays) > len(rows) > 1 else []


def _cut_list(old: Behaviour, new: Behaviour) -> Iterator[str]:
    was, now = cut_off(old.rows), cut_off(new.rows)
    if not was or not now or was[0] or (was[1] and _keeps_filter(old, new)):
        return
    is_shorter = not was[1] and len(new.told) < len(old.told)
    for row in now[0] + (now[1] if is_shorter else []):
        if is_like(row, new.told):
            yield f"It misses items at one end of the list, such as {row.label!r:.150}, so new ones would be lost."
