"""A watch's source on its last good page and on its present one, compared item by item. This runs in a worker."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.outcomes import Exchange
from hexclaw_mcp.core.watch import Kind, Reading
from hexclaw_mcp.pages import feeds, rows
from hexclaw_mcp.pages.elements import select
from hexclaw_mcp.repair.rules.extent import rows_passed_over
from hexclaw_mcp.repair.rules.layout import Layout
from hexclaw_mcp.repair.rules.likeness import is_same_sort, text_profile
from hexclaw_mcp.repair.texts import Text, without_boxes, without_furniture, words

Record = dict[str, Any]
"""An item, with its fields beside its id, title and link."""

_MOST_COMPARED = 200


@dataclass(frozen=True)
class Source:
    kind: Kind
    reading: Reading
    page: Exchange

    @cached_property
    def items(self) -> list[Record]:
        reading, body, url = self.reading, self.page.body, self.page.final_url
        with suppress(Refusal, ValueError):
            if reading.form == "feed":
                return [dict(entry) | {"id": entry["id"] or entry["link"]} for entry in feeds.parse_feed(body, url)]
            if reading.form == "json":
                found = rows.json_rows(json.loads(body), reading.selector or "", reading.fields, url) or []
            else:
                found = rows.html_rows(body, reading.selector or "", reading.fields, url)
            return [{**row["fields"], **row, "id": str(row["id"])} for row in found]
        return []

    @cached_property
    def part(self) -> str:
        """What a watch of any other kind than `items` looks at."""
        selector, body = self.reading.selector or "", self.page.body
        with suppress(Refusal, ValueError):
            if self.reading.form == "json":
                return " ".join(words(rows.value_at(json.loads(body), rows.steps_of(selector))))
            return " ".join(element["text"] for element in select(body, selector or "body", ""))
        return ""

    @cached_property
    def whole(self) -> Text:
        return Text(self.page.body)

    @cached_property
    def content(self) -> Text:
        """The page without its navigation, sidebars, footers, and boxes of popular or related items."""
        return Text(without_boxes(without_furniture(self.page.body)))

    @cached_property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(_title, self.items))))[:_MOST_COMPARED]

    def column(self, name: str) -> list[str]:
        return [str(item[name]) for item in self.items if item.get(name) not in ("", None)]

    def on(self, other: "Source") -> "Source":
        """The same reading of the other's page."""
        return replace(self, page=other.page)


def _title(item: Record) -> str:
    return " ".join(words(item["title"]))


def is_broken(old: Source, new: Source) -> bool:
    if old.kind != "items":
        return bool(old.part) and not new.part
    return any(
        2 * len(old.column(name)) > len(old.items) and not new.column(name) for name in ("id", *old.reading.fields)
    )


def fault_of(old: Source, new: Source) -> str | None:
    if old.kind != "items":
        return next(_other_part(old, new), None)
    if new.reading.allow_empty and not new.items:
        return next(_not_empty(old, new), None)
    checks = (_other_list, _repeated, _lost, _other_fields)
    return next((fault for check in checks for fault in check(old, new)), None)


def _not_empty(old: Source, new: Source) -> Iterator[str]:
    if not (staying := list(filter(new.content.shows, old.titles))):
        return
    if 2 * len(staying) >= len(old.titles):
        yield f"The page is not empty: it still shows {staying[0]!r:.150}."


def _other_list(old: Source, new: Source) -> Iterator[str]:
    if not new.items:
        yield "It finds no rows."
    if (strays := _strays(new)) and not _strays(old):
        yield f"It reads the page's navigation, sidebar, footer or a box beside the list, such as {strays[0]!r:.150}."
    known = {item["id"] for item in old.items}
    others = [_title(item) for item in new.on(old).items if item["id"] not in known]
    if 2 * len(staying := [title for title in others if title in new.titles]) > len(new.titles):
        yield f"It reads another list, which the old page had too, with {staying[0]!r:.150}."


def _strays(source: Source) -> list[str]:
    """The items that stand only outside the page's content, if most do."""
    strays = [title for title in source.titles if source.whole.shows(title) and not source.content.shows(title)]
    return strays if 2 * len(strays) > len(source.titles) else []


def _same_items(old: Source, new: Source) -> list[tuple[Record, Record]]:
    """Each item that both pages have, known by its id, or by a link or title that no other item shares."""
    pairs: dict[int, tuple[Record, Record]] = {}
    for key in (lambda item: item["id"], lambda item: item["link"], _title):
        was, now = (Counter(map(key, source.items)) for source in (old, new))
        earlier = {key(item): item for item in old.items if key(item) and was[key(item)] == now[key(item)] == 1}
        pairs = {n: (earlier[key(item)], item) for n, item in enumerate(new.items) if key(item) in earlier} | pairs
    return list(pairs.values())


def _repeated(old: Source, new: Source) -> Iterator[str]:
    """One new item may well have the title of an old one. Most of them do not."""
    pairs = _same_items(old, new)
    renamed = [(was, now) for was, now in pairs if was["id"] != now["id"]]
    if len(renamed) > 1 or 2 * len(renamed) > len(pairs):
        was, now = renamed[0]
        yield (
            f"Items that the job has already seen would be sent again: {was['title']!r:.150} was known by "
            f"{was['id']!r:.200}, and would be by {now['id']!r:.200}. An item is known by its `id` field or its link."
        )


def _lost(old: Source, new: Source) -> Iterator[str]:
    if _merges_items(new) and not _merges_items(old):
        yield "Different items get the same link or id, so new ones would be taken for old."
    read = {was["id"] for was, _ in _same_items(old, new)} | {item["id"] for item in new.items}
    staying = [item for item in old.items[:_MOST_COMPARED] if new.content.shows(item["title"])]
    missed = [item["title"] for item in staying if item["id"] not in read]
    # A list that is as long as ever may have turned over, leaving old items elsewhere on the page.
    has_turned_over = 4 * len(new.items) >= 3 * len(old.items) and 2 * sum(map(old.whole.shows, new.titles)) < len(
        new.titles
    )
    if 3 * len(missed) > len(staying) and not (has_turned_over and _is_alike(old, new, "link")):
        yield f"It misses items that the job used to read and that are still on the page, such as {missed[0]!r:.150}."
    if _passed_over(new) > _passed_over(old):
        yield "It leaves out rows that stand beside those that it reads, so new items would be lost."


def _merges_items(source: Source) -> bool:
    return 4 * len(set(source.column("id"))) < 3 * len(source.titles)


def _passed_over(source: Source) -> int:
    if source.reading.form != "html":
        return 0
    layout = Layout([source.page.body])
    return rows_passed_over(layout, group) if (group := layout.matches(source.reading.selector or "")) else 0


def _other_fields(old: Source, new: Source) -> Iterator[str]:
    """A filter on a field that now holds something else would pass the wrong items, or none."""
    pairs = _same_items(old, new)
    for name in dict.fromkeys(("title", "link", *old.reading.fields)):
        if name == "id" or 2 * len(had := old.column(name)) <= len(old.items):
            continue
        if not (has := new.column(name)):
            yield f"No row has the field {name!r} any more."
        same = sum(Text(str(now.get(name))).shows(was.get(name)) for was, now in pairs)
        # A price or a count moves by itself, and nothing else about it does.
        is_figure = name not in ("title", "link") and all(any(map(str.isdigit, value)) for value in had)
        if 2 * same <= len(pairs) and ((len(pairs) > 1 and not is_figure) or not _is_alike(old, new, name)):
            yield f"The field {name!r} used to be like {had[0]!r:.150}, and is now like {has[0]!r:.150}."


def _is_alike(old: Source, new: Source, name: str) -> bool:
    return is_same_sort(text_profile(old.column(name)), text_profile(new.column(name)))


def _other_part(old: Source, new: Source) -> Iterator[str]:
    if new.whole.shows(new.part) and not new.content.shows(new.part) and old.content.shows(old.part):
        yield f"It reads the page's navigation, sidebar or footer: {new.part!r:.150}."
    if (then := new.on(old).part) and words(then) != words(old.part):
        yield f"It reads another part. On the old page it gives {then!r:.150}, where the job read {old.part!r:.150}."
    is_number = old.kind in ("number", "price")
    if (
        not is_number
        and len(words(old.part)) > 3
        and new.content.shows(old.part)
        and not Text(new.part).shows(old.part)
    ):
        yield f"It misses the part that the job used to read, which is still on the page: {old.part!r:.150}."
