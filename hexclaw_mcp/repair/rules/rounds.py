"""One round of a repair: compare what the script read before and after, and mend the first place that can be."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from hexclaw_mcp.core.outcomes import Outcome
from hexclaw_mcp.pages.embedded import Path
from hexclaw_mcp.repair.rules import keys, patterns, selectors
from hexclaw_mcp.repair.rules.likeness import SAMPLE, is_same_sort
from hexclaw_mcp.repair.rules.probes import Chain, Lookup, Trace, chains_in, queries_in
from hexclaw_mcp.repair.rules.source import Source, Splice, filters_in

_KINDS: dict[str, Any] = {"select": selectors, "re_findall": patterns}
_FEW_ITEMS = 5


@dataclass(frozen=True)
class Mending:
    """The repair so far. Its edits all refer to the original script."""

    edits: list[Splice] = field(default_factory=list)
    queries: dict[str, str] = field(default_factory=dict)
    paths: dict[int, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class _Fault:
    mend: Callable[[], Mending | None]
    matters: bool = True
    """False for what only a few rows had, which may rightly be missing today."""


def advance(script: str, before: Outcome, after: Outcome, progress: Mending) -> Mending | None:
    """More progress; the same if the script now reads what it used to; None if it cannot be made to."""
    comparison = _Comparison(Source(script), Trace(before.trace), Trace(after.trace), progress)
    is_sound = True
    for fault in comparison.faults():
        if further := fault.mend():
            return further
        is_sound &= not fault.matters
    if after.left_recording:
        return progress if is_sound else None  # The live trial shows the rest.
    is_emptied = comparison.old.items >= _FEW_ITEMS and not comparison.new.items and not filters_in(script)
    return progress if is_sound and after.status != "error" and not is_emptied else None


@dataclass(frozen=True)
class _Comparison:
    source: Source
    old: Trace
    new: Trace
    progress: Mending

    def faults(self) -> Iterator[_Fault]:
        lookups = self.new.lookups()
        for was, texts in self.old.lookups().items():
            now = was if was in lookups else replace(was, query=self.progress.queries.get(was.query, was.query))
            if now in lookups:
                yield from self._lookup_faults(was, now, texts[:SAMPLE], lookups[now][:SAMPLE])
        chains = chains_in(self.source)
        bases = {site: self._bases(site, chain) for site, chain in chains.items()}
        for site, chain in chains.items():
            old, new = bases[site] if site in self.old.values else self._borrowed(chain, list(bases.values()))
            if old and new:
                yield from self._chain_faults(site, chain, old, new)

    def _lookup_faults(self, was: Lookup, now: Lookup, old: list[str], new: list[str]) -> Iterator[_Fault]:
        kind = _KINDS[was.builtin]
        had, has = list(map(len, kind.matches(was.query, old))), list(map(len, kind.matches(now.query, new)))
        if not any(had):
            return
        is_usual = sum(map(bool, had)) >= len(had) / 2
        # A new cell in every row would move the one that the script reads by its number.
        is_shifted = len(had) > 2 and len(set(had)) == len(set(has)) == 1 and had[0] != has[0]
        is_lost = sum(map(bool, has)) / len(has) <= sum(map(bool, had)) / len(had) / 4
        if is_lost or is_shifted or not is_same_sort(kind.profile(was.query, old), kind.profile(now.query, new)):
            yield _Fault(partial(self._requery, was, old, new) if was == now else lambda: None, is_usual)

    def _requery(self, lookup: Lookup, old: list[str], new: list[str]) -> Mending | None:
        query = _KINDS[lookup.builtin].mended(lookup.query, old, new)
        _, argument = queries_in(self.source)[lookup.site]
        if not query or query == lookup.query or not (edit := self.source.requery(argument, lookup.query, query)):
            return None
        return self._with([edit], queries=self.progress.queries | {lookup.query: query})

    def _bases(self, site: int, chain: Chain) -> tuple[list[Any], list[Any]]:
        def bases(reading: Trace) -> list[Any]:
            values = reading.values.get(site, [])
            if chain.is_identity:
                values = [item for items in values if isinstance(items, list) for item in items[:SAMPLE]]
            return keys.records(values, reading.documents) if values else []

        return bases(self.old), bases(self.new)

    def _borrowed(self, chain: Chain, bases: list[tuple[list[Any], list[Any]]]) -> tuple[list[Any], list[Any]]:
        """A line that the last good run did not reach reads the same data as one that it did."""
        own_keys = (key for node in self.source.nodes if isinstance(node, ast.Dict) for key in node.keys)
        is_own = chain.path[0] in (getattr(key, "value", None) for key in own_keys)
        if is_own and not self._shares_base(chain):
            return [], []
        return next(((old, new) for old, new in bases if keys.column(old, chain.path)), ([], []))

    def _shares_base(self, chain: Chain) -> bool:
        reached = (other for site, other in chains_in(self.source).items() if self._bases(site, other)[0])
        return self.source.text(chain.base) in (self.source.text(other.base) for other in reached)

    def _chain_faults(self, site: int, chain: Chain, old: list[Any], new: list[Any]) -> Iterator[_Fault]:
        had, has = keys.column(old, chain.path), keys.column(new, self.progress.paths.get(site, chain.path))
        if keys.kinds(had) == keys.kinds(has) == {"plain"} and any(isinstance(key, int) for key in chain.path):
            # What is picked by its number may have been pushed along.
            if not is_same_sort(keys.value_profile(had), keys.value_profile(has)):
                yield _Fault(lambda: None)
        elif keys.kinds(had) and (not has or keys.kinds(has) - keys.kinds(had)):
            yield _Fault(partial(self._repath, site, chain, old, new), len(had) >= len(old) / 2)

    def _repath(self, site: int, chain: Chain, old: list[Any], new: list[Any]) -> Mending | None:
        path = None if site in self.progress.paths else keys.mended(chain.path, old, new)
        if path is None or not (edits := keys.rewritten(self.source, chain, path)):
            return None
        return self._with(edits, paths=self.progress.paths | {site: path})

    def _with(self, edits: list[Splice], **changes: Any) -> Mending | None:
        """None if a literal would have to become two things."""
        if {edit[:2] for edit in edits} & {edit[:2] for edit in self.progress.edits}:
            return None
        return replace(self.progress, edits=self.progress.edits + edits, **changes)
