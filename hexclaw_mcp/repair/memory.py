"""Whether a candidate keeps the job's memory: nothing old is sent as new, and nothing new is lost."""

import re
from collections.abc import Iterator
from typing import Any

from hexclaw_mcp.core.outcomes import Outcome
from hexclaw_mcp.repair.behaviour import Behaviour, new_items, said
from hexclaw_mcp.repair.texts import label, words

ITEMS_COMPARED = 200
_COMMON_TITLE_CHARS = 6
"""A title as short as "Update" may well be given to a new item."""


def faults(old: Behaviour, new: Behaviour, trial: Outcome) -> Iterator[str]:
    yield from _changed_scopes(old, new)
    yield from _changed_state(old, new)
    yield from _repeated_items(old, new, trial)
    yield from _repeated_rows(old, new, trial)
    yield from _lost_items(old, new)
    if old.on_no_news.status != "error" and not said(old.on_no_news) and said(new.on_no_news):
        yield "It would send the same thing on every run. The old script was silent when nothing had changed."


def labels(behaviour: Behaviour) -> list[str]:
    return list(dict.fromkeys(filter(None, map(label, behaviour.all_items))))[:ITEMS_COMPARED]


def _changed_scopes(old: Behaviour, new: Behaviour) -> Iterator[str]:
    for scope in sorted(old.items.keys() - new.items.keys()):
        named = f"scope = {scope!r}" if scope else "no scope"
        yield (
            f"The job's memory is under only_new with {named}, which it does not call. Another scope starts "
            "afresh, and takes what is new for old. Keep the scope as it was."
        )


def _changed_state(old: Behaviour, new: Behaviour) -> Iterator[str]:
    written = set(words(old.request.script))
    for key, was in old.state.items():
        if key not in new.state:
            # A key made from a page's data rightly goes when that data does.
            if new.page.shows([word for word in words(key) if word not in written]) or set(words(key)) <= written:
                yield f"It no longer calls state_set({key!r}, ...). Keep the keys of the job's state."
        elif _is_respelt(was, now := new.state[key], new):
            yield (
                f"state_set({key!r}, ...) has {was!r:.150} in memory and would get {now!r:.150}, so old data would "
                "be sent as a change. Store it as before."
            )


def _is_respelt(was: Any, now: Any, new: Behaviour) -> bool:
    if isinstance(was, list) and isinstance(now, list):
        staying = [entry for entry in was[-ITEMS_COMPARED:] if words(entry) and new.page.shows(entry)]
        return 2 * len(staying) > len(was[-ITEMS_COMPARED:]) and not any(entry in now for entry in staying)
    return isinstance(was, str) and was != now and words(was) == words(now) and ("-" in was) == ("-" in str(now))


def _repeated_items(old: Behaviour, new: Behaviour, trial: Outcome) -> Iterator[str]:
    """A few known items may rightly be new again, as when the key holds a price. Most of them may not."""
    fresh = new_items(trial)
    present, announced = _word_sets(new.all_items), _word_sets(fresh)
    counts = {name: (_holders(name, present), _holders(name, announced)) for name in labels(old)}
    staying = [name for name, (on_page, _) in counts.items() if on_page]
    repeated = [name for name in staying if counts[name][0] == counts[name][1]]
    known = {tuple(words(item)) for item in old.all_items}
    unchanged = [label(item) for item in fresh if tuple(words(item)) in known]
    titles = {name for name in map(label, fresh) if len(name) > _COMMON_TITLE_CHARS}
    is_coincidence = len(repeated) == 1 and repeated[0] not in titles and len(counts) > 1
    if unchanged or (2 * len(repeated) > len(staying) and not is_coincidence):
        yield (
            f"Items that the job has already seen would be sent again, such as {(unchanged or repeated)[0]!r:.150}. "
            f"only_new must get the same key values as before, from items like {old.all_items[0]!r:.400}."
        )


def _repeated_rows(old: Behaviour, new: Behaviour, trial: Outcome) -> Iterator[str]:
    """The same for a script that keeps what it has seen in its state.

    One that reports a whole list when any of it changes rightly repeats rows, but it still remembers them as before.
    """
    known = _entries(old.state)
    if len(known) <= len(old.told):
        return
    sent, usual = set(words(said(trial))), set(words(said(old.on_no_news)))
    staying = [row for row in old.told if new.page.shows(row.label) and not row.told <= usual]
    repeated = [row for row in staying if row.told & set(row.label.split()) <= sent and row.told & sent]
    kept = (known & _entries(new.state)).difference(words(old.request.script))
    if 2 * len(repeated) > len(staying) and len(kept) < len(repeated):
        yield (
            f"Items that the job has already seen would be sent again, such as {repeated[0].label!r:.150}. "
            f"Its state must name them as before: {old.state!r:.400}."
        )


def _entries(state: Any) -> set[str]:
    """What a state knows things by: keys, members and lines. A line is the same line when its figures change."""
    if isinstance(state, dict):
        nested = (part for part in state.values() if isinstance(part, dict | list) or re.search("[\n,]", str(part)))
        return set(state).union(*map(_entries, nested))
    if isinstance(state, list):
        return set().union(*(_entries([*part.values()] if isinstance(part, dict) else part) for part in state))
    lines = re.split("[\n,]", state) if isinstance(state, str) else [f"#{state}"]
    return {re.sub(r"[\d.]+", "", line) if " " in line.strip() else line for line in lines}


def _lost_items(old: Behaviour, new: Behaviour) -> Iterator[str]:
    if not _merges_items(old) and _merges_items(new):
        yield "Its only_new key is the same for different items, so new ones would be taken for old."
    # A script that takes the top few of a list rightly leaves those that have slid down.
    is_cut = max(map(_longest_list, old.lookups), default=0) > len(old.all_items)
    if is_cut and len(new.all_items) >= len(old.all_items):
        return
    present = _word_sets(new.all_items)
    staying = [name for name in labels(old) if new.page.shows(name)]
    missed = [name for name in staying if not _holders(name, present)]
    # A list that is as long as ever may have turned over, leaving old items in a sidebar or a "popular" box.
    has_shrunk = 4 * len(new.all_items) < 3 * len(old.all_items)
    if missed and not has_shrunk and 2 * sum(map(old.page.shows, labels(new))) < len(labels(new)):
        missed = [name for name in missed if new.content.shows(name) or not old.content.shows(name)]
    if 3 * len(missed) > len(staying) and (has_shrunk or 2 * len(missed) > len(labels(old))):
        yield f"It misses items that the job used to read and that are still on the page, such as {missed[0]!r:.150}."


def _merges_items(behaviour: Behaviour) -> bool:
    told = new_items(behaviour.on_news)
    return bool(told) and 4 * len(told) < 3 * len(set(map(label, behaviour.all_items)))


def _word_sets(items: list[Any]) -> list[set[str]]:
    """Markup is left out: a class name or a number in it is not the item's own word."""
    shown = (label(item) if isinstance(item, dict) and "html" in item else item for item in items)
    return [set(words(item)) for item in shown]


def _holders(name: str, items: list[set[str]]) -> int:
    return sum(map(set(name.split()).issubset, items))


def _longest_list(value: Any) -> int:
    if isinstance(value, dict):
        return max(map(_longest_list, value.values()), default=0)
    return len(value) if isinstance(value, list) else 0
