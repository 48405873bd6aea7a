"""The list that a script reads and the rows of it that the script passes on, whatever builtin it hands them to."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

from hexclaw_mcp.pages.embedded import walk
from hexclaw_mcp.repair.rules.likeness import link_form
from hexclaw_mcp.repair.texts import label, words

_MOST_LISTS = 20
_MOST_ROWS = 200


@dataclass(frozen=True)
class ReadRow:
    value: Any
    own: set[str]
    """Words that no other row has. Figures are left out, since they change and are easily met by chance."""
    told: set[str]
    """Those of them that the script passes on."""

    @property
    def label(self) -> str:
        return label(self.value)


def main_list(lookups: list[Any], output: set[str], script: set[str]) -> list[ReadRow]:
    """Of the lists that a script read, the one that most of its output comes from, or else the longest."""
    lists = (inner for found in lookups for _, inner in walk(found) if isinstance(inner, list))
    read = (_rows(values[:_MOST_ROWS], output, script) for values in nlargest(_MOST_LISTS, lists, key=len))
    return max(read, key=lambda rows: sum(bool(row.told) for row in rows), default=[])


def _rows(values: list[Any], output: set[str], script: set[str]) -> list[ReadRow]:
    each = [{word for word in words(value) if len(word) > 1 and not word[0].isdigit()} for value in values]
    own = {word for word, count in Counter(word for found in each for word in found).items() if count == 1} - script
    return [ReadRow(value, found & own, found & own & output) for value, found in zip(values, each, strict=True)]


def cut_off(rows: list[ReadRow]) -> tuple[list[ReadRow], list[ReadRow]] | None:
    """The rows before and after those passed on. None unless those are a run of several, as a slice gives."""
    rows = [row for row in rows if row.own]
    taken = [number for number, row in enumerate(rows) if row.told]
    if len(taken) < 2 or taken[-1] - taken[0] >= len(taken):
        return None
    return rows[: taken[0]], rows[taken[-1] + 1 :]


def is_like(row: ReadRow, others: list[ReadRow]) -> bool:
    """A table's heading, an advert or a pinned post lacks what all items have, or is marked as none of them is."""
    marks = [set(_marks(other.value)) for other in others]
    own = set(_marks(row.value))
    return set.intersection(*marks) <= own <= set.union(*marks)


def _marks(row: Any) -> Iterator[Hashable]:
    for path, value in walk(row):
        yield path, value if isinstance(value, bool) else type(value).__name__
        if not isinstance(value, str):
            continue
        if path == ("html",):
            yield from re.findall(r'<\w+|class="[^"\d]*"|href="https?://[^/"]+', value)
        elif link := re.fullmatch(r"(https?://[^/]+|(?=/))\S*", value):
            yield path, link[1], *link_form(value)
        else:
            yield path, value.isdigit(), value if path[-1:] in (("class",), ("type",), ("kind",)) else None
