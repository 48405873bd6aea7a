"""JSON inside a page, and the lists of records inside JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hexclaw_mcp.pages.tree import parse

Path = tuple[str | int, ...]

_MOST_TRIED = 100
_MOST_VALUES = 200_000
_MOST_DEPTH = 30
_RECORDS_JUDGED = 50

_OPENING = r"""(?=\{\s*"|\[\s*[{\["])"""
_COMMENT = re.compile(rf"<!--\s*+([\w.:= -]{{,40}}?)\s{{,40}}+{_OPENING}")
_ASSIGNMENT = re.compile(rf"=\s*+{_OPENING}")
_VARIABLE = re.compile(r"""[\w$.]+(?:\[["'][\w$-]+["']\])?(?=\s*$)""")
# What may follow an assignment. The first three cannot occur in a JSON string, whatever the data becomes.
_ENDINGS = [
    r"\s*;?\s*</script",
    r"\s*;[ \t]*\r?\n",
    r"\r?\n\s*[\w$(/]",
    r"\s*;\s*(?:var|let|const|window)\b",
    r"\s*;",
    r",\s*[\w$.]+\s*=",
]
_DECODER = json.JSONDecoder()

# Names of keys, best first, as they read in lower case without separators.
_TITLE_KEYS = ("title", "headline", "subject", "fullname", "name", "word", "query", "text", "label")
_LINK_KEYS = ("htmlurl", "permalink", "weburl", "link", "url", "href")
_ID_KEYS = ("id", "guid", "uuid", "objectid", "key", "slug", "sku")
_PICTURE = re.compile(r"im(?:age|g)|pic|thumb|avatar|icon|cover|logo", re.I)
_FURNITURE = re.compile(r"nav|menu|footer|breadcrumb|categor|tags|locale|language|banner|\bads?\b", re.I)


@dataclass(frozen=True)
class Embedded:
    """The JSON is match number `index` of `pattern`, or the text of match number `index` of `selector`."""

    value: Any
    size: int
    index: int
    pattern: str = ""
    selector: str = ""

    def expression(self, page: str) -> str:
        """Starlark that gives the value, where `page` is Starlark for the page's text."""
        if self.pattern:
            return f'json_decode(re_findall(r"{self.pattern}", {page})[{self.index}])'
        return f'json_decode(select({page}, {self.selector!r})[{self.index}]["text"])'


@dataclass(frozen=True)
class RecordList:
    """A list of objects. A key is empty where none is likely."""

    path: Path
    records: list[dict[str, Any]]
    title_key: str
    link_key: str
    id_key: str
    score: float


def find_json(html: str) -> list[Embedded]:
    """The JSON in script tags, comments and assignments, largest first."""
    found = [*_in_scripts(html), *_in_comments(html), *_in_assignments(html)]
    return sorted(found, key=lambda embedded: -embedded.size)


def _in_scripts(html: str) -> Iterator[Embedded]:
    tree = parse(html)
    for node in tree.css('script[type*="json" i]')[:_MOST_TRIED]:
        text = node.text()
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            continue
        name, kind = node.attrs.sget("id"), node.attrs.sget("type")
        if re.fullmatch(r"[A-Za-z_][A-Za-z_-]*", name):
            selector = f"script#{name}"
        else:
            selector = f'script[type="{kind}"]' if re.fullmatch(r"[\w/+-]+", kind) else "script"
        if value and isinstance(value, dict | list):
            index = [match.mem_id for match in tree.css(selector)].index(node.mem_id)
            yield Embedded(value, len(text), index, selector=selector)


def _in_comments(html: str) -> Iterator[Embedded]:
    for opening in islice(_COMMENT.finditer(html), _MOST_TRIED):
        yield from _extracted(html, opening.end(), rf"<!--\s*{_literal(opening[1])}\s*", [r"\s*-->"])


def _in_assignments(html: str) -> Iterator[Embedded]:
    for opening in islice(_ASSIGNMENT.finditer(html), _MOST_TRIED):
        if variable := _VARIABLE.search(html[max(0, opening.start() - 80) : opening.start()]):
            yield from _extracted(html, opening.end(), rf"{_literal(variable[0])}\s*=\s*", _ENDINGS)


def _literal(text: str) -> str:
    """A pattern for the text that can stand between any quotes."""
    return re.sub("[\"']", ".", re.sub(r"([.$\[\]])", r"\\\1", text))


def _extracted(html: str, start: int, before: str, endings: list[str]) -> Iterator[Embedded]:
    """The JSON at `start`, if one of the endings gives a pattern that captures exactly that."""
    try:
        value, end = _DECODER.raw_decode(html, start)
    except (ValueError, RecursionError):
        return
    for ending in endings:
        if re.compile(ending).match(html, end):
            pattern = rf"(?s){before}(\{html[start]}.*?\{html[end - 1]}){ending}"
            for index, match in enumerate(re.finditer(pattern, html)):
                if match.span(1) == (start, end):
                    yield Embedded(value, end - start, index, pattern=pattern)
                    return
                if match.end() >= end:
                    break


def walk(value: Any) -> Iterator[tuple[Path, Any]]:
    """A JSON value and those within it, each with its path, shallowest first."""
    queue: list[tuple[Path, Any]] = [((), value)]
    for path, inner in queue:
        yield path, inner
        if isinstance(inner, dict | list) and len(path) < _MOST_DEPTH:
            items = inner.items() if isinstance(inner, dict) else enumerate(inner)
            room = min(_MOST_VALUES - len(queue), _MOST_VALUES // 20)
            queue.extend(((*path, key), item) for key, item in islice(items, room))


def record_lists(value: Any) -> list[RecordList]:
    """The lists of objects within a JSON value, best first. Of those in like places, the longest is given."""
    longest: dict[Path, tuple[Path, list[dict[str, Any]]]] = {}
    for path, inner in walk(value):
        if isinstance(inner, list) and (records := [item for item in inner if item and isinstance(item, dict)]):
            place = tuple(0 if isinstance(key, int) else key for key in path)
            if place not in longest or len(records) > len(longest[place][1]):
                longest[place] = path, records
    return sorted((_record_list(*found) for found in longest.values()), key=lambda found: -found.score)


def _record_list(path: Path, records: list[dict[str, Any]]) -> RecordList:
    sample = records[:_RECORDS_JUDGED]
    filled = Counter(
        key for record in sample for key, item in record.items() if type(item) in (str, int) and item != ""
    )
    variety = {
        key: len({str(record.get(key)) for record in sample}) / len(sample)
        for key, count in filled.items()
        if count >= 0.8 * len(sample) and not _PICTURE.match(key)
    }
    varied = [key for key in variety if variety[key] > 0.5]
    title, link = _key_like(_TITLE_KEYS, varied), _key_like(_LINK_KEYS, varied)
    unique = _key_like(_ID_KEYS, [key for key in varied if variety[key] == 1 and filled[key] == len(sample)])
    score = min(len(records), 50) ** 0.5 * min(len(varied) + 1, 6) * (3 if title else 1) * (2 if link else 1)
    if any(isinstance(key, str) and _FURNITURE.search(key) for key in path):
        score /= 10
    return RecordList(path, records, title, link, unique, round(score, 1))


def _key_like(names: tuple[str, ...], keys: list[str]) -> str:
    """The key that is one of the names, or else ends in one as `articleTitle` and `post_id` do."""
    whole = (key for name in names for key in keys if re.sub("[_@-]", "", key.lower()) == name)
    ending = (key for name in names for key in keys if key.endswith((f"_{name}", name.title(), name.upper())))
    return next(whole, "") or next(ending, "")
