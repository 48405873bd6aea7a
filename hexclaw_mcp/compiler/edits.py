"""What the trial of an edit starts from, and what the job keeps of it. `sandbox/heirs.py` sorts old from new."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hexclaw_mcp.home import Home
from hexclaw_mcp.models import Job
from hexclaw_mcp.outcomes import Exchange, Memory, Outcome, RunRequest
from hexclaw_mcp.sandbox.heirs import url_marks, word_marks
from hexclaw_mcp.sandbox.scopes import CONNECTOR, SEEN, STATE, Handover, Scope, merged, seen_in
from hexclaw_mcp.store import jobs, recordings, runs
from hexclaw_mcp.urls import urls_in

_HEADING = re.compile(r"<(?:title|h1)\b[^>]{0,500}>(.{0,1000}?)</(?:title|h1)>", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")
_MOST_LEFT = 20


def worth_keeping(trial: Outcome, memory: Memory) -> Memory:
    """What a trial saw, so that nothing published before the first run is lost.

    The state that it set is kept only if it was silent. Otherwise the first run must say what the trial would have.
    """
    is_silent = trial.status == "success" and not (trial.content or trial.documents) and trial.wake_context is None
    state = {key: value for key, value in trial.memory.items() if key.startswith(STATE) and key not in memory}
    return seen_in(trial.memory) | (state if is_silent else {})


@dataclass(frozen=True)
class Edit:
    """A job that has a memory, and is given another script."""

    home: Home
    job: Job

    def tried(self, request: RunRequest, run: Callable[[RunRequest], Outcome]) -> tuple[Outcome, Memory]:
        """The trial, and what the job is to remember when the script goes live."""
        db, own = self.home.db, request.memory
        last_pages = recordings.load(db, self.job.good_run)
        handover = self._handover(request, last_pages)
        learned = merged(self._named(request, handover, run), self._replayed(request, handover.settled_run, run))
        handover.rekeyed = _rekeyed(own, learned)
        memory = merged(own, learned | handover.stored())
        trial = run(replace(request, memory=memory))
        learned |= worth_keeping(trial, memory)

        handover = Handover.of(memory | trial.memory)
        handover.rekeyed = _rekeyed(own, learned)
        pages = [page for page in trial.recording if page.status == 200]
        handover.read = sorted(url_marks(page.url for page in pages).union(handover.read))
        if trial.status == "success" and len(pages) == len(trial.recording):
            handover.new_words = []
        handover.same_page = _same_page(last_pages, pages)
        return trial, learned | handover.stored()

    def expected(self, script: str) -> frozenset[str]:
        """The lookups that have always found something, for the job's script or for this one when it last ran."""
        *earlier, current = jobs.versions(self.home.db, self.job.id)
        return current.expected.union(*[version.expected for version in earlier if version.script == script][-1:])

    def _handover(self, request: RunRequest, last_pages: Sequence[Exchange]) -> Handover:
        job, earlier = self.job, Handover.of(request.memory)
        scripts = [version.script for version in jobs.versions(self.home.db, job.id)]
        named = [url for script in scripts for url in urls_in(script)]
        read = [page.url for page in last_pages if page.status == 200]
        still_named = urls_in(request.script)
        left = [url for url in dict.fromkeys(urls_in(scripts[-1])) if url not in still_named]
        new_words = word_marks(request.script) - word_marks(scripts[-1])
        if read and not set(read) & set(urls_in(scripts[-1])):  # Its addresses are put together as it runs.
            left.append(read[0])
        if any(scope.down for scope in _in_use(request.memory)):  # An earlier move may be yet to be followed.
            left += [url for url in earlier.left if url not in left + still_named]
        return Handover(
            edit=earlier.edit + 1,
            since=job.last_success_at or job.created_at,
            settled_run=self._settled_run(request.memory, earlier),
            read=sorted(url_marks(named + read).union(earlier.read)),
            new_words=sorted(new_words),
            left=left[:_MOST_LEFT],
        )

    def _settled_run(self, memory: Memory, earlier: Handover) -> int | None:
        good = runs.get(self.home.db, self.job.good_run or 0)
        if not good or any(scope.portion for scope in _in_use(memory)):
            return None
        # The pages of an earlier edit's trial may hold news.
        is_edits_trial = good.origin == "trial" and (earlier.edit or self.job.version > 1)
        return earlier.settled_run if is_edits_trial else good.id

    def _named(self, request: RunRequest, handover: Handover, run: Callable[[RunRequest], Outcome]) -> Memory:
        """The titles of the last items, for scopes from a release that kept none."""
        keys = [key for key, stored in seen_in(request.memory).items() if not Scope(stored).key]
        if all(key.startswith(CONNECTOR) for key in keys):
            return {}
        old = replace(
            request, script=jobs.version(self.home.db, self.job).script, hosts=self.job.spec.hosts, strict=False
        )
        return {key: stored for key, stored in self._replayed(old, handover.settled_run, run).items() if key in keys}

    def _replayed(self, request: RunRequest, run_id: int | None, run: Callable[[RunRequest], Outcome]) -> Memory:
        """What the script would know if it had first seen the pages of that run."""
        if not (recording := recordings.load(self.home.db, run_id)) or not (
            then := runs.get(self.home.db, run_id or 0)
        ):
            return {}
        replay = run(replace(request, now=then.started_at, memory={}, replay=recording))
        is_whole = all(page.error_kind != "not_recorded" for page in replay.recording)
        # If the old script missed items that it knew, it was blind to those pages and has left their news unsent.
        missed = {name for scope in _in_use(request.memory) if scope.is_blank for name in scope.names}
        learned: Memory = {}
        for key, stored in worth_keeping(replay, request.memory).items():
            if key.startswith(STATE):
                learned |= {key: stored} if is_whole else {}
            elif not key.startswith(CONNECTOR) and ((scope := Scope(stored)).seen or is_whole):
                if not missed.isdisjoint(scope.names):
                    continue
                if key in request.memory:
                    scope.down = Scope(request.memory[key]).down
                learned[key] = scope.stored()
        return learned


def _in_use(memory: Memory) -> list[Scope]:
    scopes = list(map(Scope, seen_in(memory).values()))
    latest = max((scope.edit for scope in scopes), default=0)
    return [scope for scope in scopes if scope.edit == latest]


def _rekeyed(own: Memory, learned: Memory) -> list[str]:
    shared = (key for key in seen_in(learned) if key in own and not key.startswith(CONNECTOR))
    return [key.removeprefix(SEEN) for key in shared if Scope(learned[key]).seen.keys() - Scope(own[key]).seen.keys()]


def _same_page(before: Sequence[Exchange], after: Sequence[Exchange]) -> dict[str, str]:
    """If one page took another's place, and is that page at a new address."""
    old, new = ({page.url: page for page in pages if page.status == 200} for pages in (before, after))
    gone, come = [old[url] for url in old.keys() - new.keys()], [new[url] for url in new.keys() - old.keys()]
    return {gone[0].url: come[0].url} if len(gone) == len(come) == 1 and _are_alike(gone[0], come[0]) else {}


def _are_alike(old: Exchange, new: Exchange) -> bool:
    """Two products of one shop share most of their words, but not their headings."""
    if old.final_url == new.final_url:
        return True
    was, now = (list(map(_words, _HEADING.findall(page.body))) for page in (old, new))
    old_words, new_words = (set(_words(page.body)) for page in (old, new))
    return any(was) and was == now and 2 * len(old_words & new_words) >= max(len(old_words), len(new_words))


def _words(markup: str) -> list[str]:
    return html.unescape(_TAG.sub(" ", markup)).split()
