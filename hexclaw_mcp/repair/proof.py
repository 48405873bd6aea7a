"""The proof of a candidate: its trial, and how it behaves beside the script that used to work."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hexclaw_mcp.core.outcomes import Outcome, RunRequest
from hexclaw_mcp.core.zones import iso
from hexclaw_mcp.repair import coverage, memory, shapes
from hexclaw_mcp.repair.behaviour import Behaviour, handed, new_items, said
from hexclaw_mcp.repair.case import Case
from hexclaw_mcp.repair.texts import label, words
from hexclaw_mcp.sandbox import Sandbox

_COMMENT = re.compile(r"(?:^|\s)# .*")
_END_TAG = re.compile(r"</\w+>")


def fault(case: Case, sandbox: Sandbox, request: RunRequest, trial: Outcome, *, rules_empty: bool) -> str | None:
    """`trial` is the traced outcome of `request`, on the live page with the job's memory."""
    old = Behaviour.of_working_script(case, sandbox)
    new = Behaviour(sandbox, replace(request, replay=tuple(trial.recording)))
    return next(_ruling_faults(old, new) if rules_empty else _faults(old, new, trial), None)


def _faults(old: Behaviour, new: Behaviour, trial: Outcome) -> Iterator[str]:
    yield from _silenced(old, new, trial)
    yield from _hard_coded(old, new)
    has_match = not coverage.has_no_match_today(old, new)
    if has_match:
        yield from _reshaped(old, new)
    yield from memory.faults(old, new, trial)
    if has_match:
        yield from _changed_results(old, new)
        yield from _not_data(old, new)
    yield from coverage.faults(old, new)


def _silenced(old: Behaviour, new: Behaviour, trial: Outcome) -> Iterator[str]:
    read_before, read_now = ({page.url for page in b.request.replay or () if page.status == 200} for b in (old, new))
    if read_before and not read_now:
        yield "It reads no page, so it only silences the error."
    if gone := trial.empty & old.at_first_sight.found:
        yield f"{max(gone, key=len)} still finds nothing, so it only silences the error."
    if any(old.lookups) and not any(new.lookups) and not said(new.on_news):
        yield "It finds nothing on the page, so it only silences the error."
    # The old script's way with news may be unknown, as when it fetches each new item's own page.
    if new_items(trial) and not said(trial) and (old.on_news.status == "error" or _left_the_recording(old.on_news)):
        yield "It takes the new items as seen and reports none, so it only silences the error."
    if old.on_blank_pages.status == "error" and new.on_blank_pages.status != "error":
        yield "It succeeds even on a blank page, which silences errors. Fail when the data is missing."


def _hard_coded(old: Behaviour, new: Behaviour) -> Iterator[str]:
    request = new.request
    fixed = set(words([old.request.script, iso(request.now, request.zone).replace("T", " ")]))
    was, now = (_data_words(behaviour) - fixed for behaviour in (old, new))
    if was and now and now <= set(words(_COMMENT.sub("", request.script))):
        yield "Its result is written in the script. Read it from the page."


def _data_words(behaviour: Behaviour) -> set[str]:
    """A single letter or digit turns up in any script."""
    found = words(behaviour.all_items) or words(behaviour.state) or words(said(behaviour.on_news))
    return {word for word in found if len(word) > 1}


def _reshaped(old: Behaviour, new: Behaviour) -> Iterator[str]:
    script = old.request.script
    yield from shapes.differences([old.all_items], [new.all_items], "what only_new gets", script)
    for scope in old.items.keys() & new.items.keys():
        yield from shapes.differences([old.items[scope]], [new.items[scope]], f"only_new's scope {scope!r}", script)
    if old.state and not new.state:
        yield "It no longer calls state_set, so it cannot tell what has changed."
    for key in old.state.keys() & new.state.keys():
        was, now = old.state[key], new.state[key]
        yield from shapes.differences([was], [now], f"the value of state_set({key!r})", script)
        if isinstance(was, str) and _is_figure(was) and not re.search(r"\d", str(now)):
            yield f"state_set({key!r}) used to get a figure such as {was!r}, and now gets {now!r:.150}."


def _is_figure(text: str) -> bool:
    return len(parts := words(text)) <= 2 and any(re.fullmatch(r"[\d.,]+", part) for part in parts)


def _changed_results(old: Behaviour, new: Behaviour) -> Iterator[str]:
    then, now = old.on_news, new.on_news
    if then.status == "error" or _left_the_recording(now):
        return
    if now.status == "error":
        yield f"It fails when there is news: {now.error}"
    if not said(now) and _has_nothing_to_tell(old, new):
        return
    if said(then) and not said(now):
        yield "It stays silent where the old script reported, so it only silences the error."
    for builtin in ("emit", "wake_agent", "kb_ingest"):
        was, given = _results(then, builtin), _results(now, builtin)
        yield from shapes.differences(was, given, f"what {builtin} gets", old.request.script)
    if "://" in said(then) and "://" not in said(now):
        yield "Its result has lost the links that the old one had."
    if re.search(r"\bNone\b", said(now)) and "None" not in said(then) and not new.page.shows("None"):
        yield f"Its result has None in place of a value: {said(now):.200}"


def _not_data(old: Behaviour, new: Behaviour) -> Iterator[str]:
    then, now = said(old.on_news), said(new.on_news)
    has_markup = bool(_END_TAG.search(now)) and not _END_TAG.search(then)
    if then and now and (has_markup or (new.tells_of_the_source and not old.tells_of_the_source)):
        yield f"Its result is made from the page's source, and not from the data in it: {now:.200}"
    elif len(old.told) > 1 and now and not _own_words(now, new):
        yield f"Its result has none of the page's items, so it only silences the error: {now:.200}"


def _own_words(result: str, behaviour: Behaviour) -> set[str]:
    return {word for word in words(result) if not word[0].isdigit()}.difference(words(behaviour.request.script))


def _results(outcome: Outcome, builtin: str) -> list[Any]:
    calls = handed(outcome, builtin)
    if builtin == "emit":
        return [call["result"].get("data") for call in calls]
    return [call.get("context") if builtin == "wake_agent" else call for call in calls]


def _left_the_recording(outcome: Outcome) -> bool:
    return any(exchange.error_kind == "not_recorded" for exchange in outcome.recording)


def _has_nothing_to_tell(old: Behaviour, new: Behaviour) -> bool:
    """The old script reported only some of its items, and none of those is on the page now."""
    report = f" {' '.join(words(said(old.on_news)))} "
    names = set(map(label, new_items(old.on_news)))
    reported = {name for name in names if f" {name} " in report}
    return bool(reported) and reported != names and not any(map(new.page.shows, reported))


def _ruling_faults(old: Behaviour, new: Behaviour) -> Iterator[str]:
    """A script for an empty page must still do the job on the full one, for the day that items return."""
    if any(page.status != 200 for page in new.request.replay or ()) and not new.at_first_sight.found:
        yield "The page is missing, not empty."
    known = memory.labels(old) or [label(found[0]) for found in old.lookups if found and isinstance(found, list)]
    read = set(memory.labels(new)) | {label(found[0]) for found in new.lookups if found and isinstance(found, list)}
    unread = [name for name in known if name and name not in read]
    if unread and 2 * len(staying := list(filter(new.page.shows, unread))) >= len(unread):
        yield f"The page is not empty: it still shows {staying[0]!r:.150}."
    full = Behaviour(new.sandbox, replace(old.request, script=new.request.script))
    if (full.items, full.state, said(full.on_news)) != (old.items, old.state, said(old.on_news)):
        yield "On the page as it was, it does not do what the old script did, so it would miss items that return."
