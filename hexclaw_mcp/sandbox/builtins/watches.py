"""The builtins that watches are compiled to. Each reads its sources, remembers, and gives the items that are news.

A source is a URL, or a dict with `url` and either `css` or `path` (into JSON), and for rows their `fields`.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from hexclaw_mcp.core import limits
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.memory import Reading, fingerprint
from hexclaw_mcp.core.strings import clip, folded, one_line
from hexclaw_mcp.pages import feeds, filters, rows
from hexclaw_mcp.pages.text import html_text
from hexclaw_mcp.pages.values import parse_number, standard_time
from hexclaw_mcp.sandbox.builtins import markup, memory, results, text, web
from hexclaw_mcp.sandbox.failures import Failure
from hexclaw_mcp.sandbox.run import Run
from hexclaw_mcp.sandbox.session import Page, Request
from hexclaw_mcp.sandbox.sources import source_failed

News = dict[str, Any]

_TIMEOUT_S = 20
_UPTIME_TIMEOUT_S = 15
_SUMMARY_CHARS = 2000
_SAMPLES = 9
_DIFF_CHARS = 100_000
_STORIES = "stories told"
_STORIES_KEPT = 2000
_WHOLE_FEED = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>|jsonfeed\.org")
_AGE = re.compile(r"\d+ ?(?:(?:second|minute|min|hour|day)s? ago|(?:秒|分钟|小时|天)前)")
SOLD_OUT = re.compile(r"(?i)(?<!not )(?<![没不])(?:out of stock|sold out|currently unavailable|无货|缺货|售罄|已售完)")
_WORDS = {
    "changed": ("Page changed", "页面有变化"),
    "cut": ("\n(The rest is cut.)", "\n（其余部分已省略）"),
    "appears": ("“{}” is on the page", "页面上出现了“{}”"),
    "disappears": ("“{}” is gone", "页面上的“{}”消失了"),
    "in stock": ("Back in stock", "已补货"),
    "moved": ("Now {}, was {}", "现价 {}，此前 {}"),
    "crossed": ("Now {}, {} {}", "当前为 {}，{} {}"),
    "<": ("below", "低于"),
    "<=": ("at or below", "不高于"),
    ">": ("above", "高于"),
    ">=": ("at or above", "不低于"),
    "down": ("{} is down: {}", "{} 无法访问：{}"),
    "up": ("{} is back up", "{} 已恢复"),
}


def _say(language: str, words: str, *values: object) -> str:
    return _WORDS[words][language == "zh"].format(*values)


@dataclass(frozen=True)
class _Source:
    url: str
    css: str | None = None
    path: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    allow_empty: bool = False

    @property
    def selector(self) -> str:
        return self.css or self.path or ""


class _Unreadable(Refusal):
    """The source gave something else than its page, which no other selector would mend."""


def _sources(given: str | list[Any]) -> list[_Source]:
    listed = given if isinstance(given, list) else [given]
    if len(listed) > limits.WATCH_SOURCES:
        raise Refusal(f"That is over the limit of {limits.WATCH_SOURCES} sources. Split them among several jobs")
    return [_Source(**each) if isinstance(each, dict) else _Source(str(each).strip()) for each in listed]


def _fetched(run: Run, sources: list[_Source], timeout_s: float) -> list[Page]:
    requests = [Request("GET", source.url) for source in sources]
    if len(requests) > 1:
        run.session.prefetch(requests, timeout_s, run.deadline)
    return [web.fetch(run, request, timeout_s) for request in requests]


def _read_each(run: Run, given: str | list[Any], read: Callable[[_Source, Page], list[News]]) -> list[News]:
    """A source that is down holds up no other. One that no longer fits its selector does, until repair has tried."""
    sources, news, faults = _sources(given), [], {}
    for source, page in zip(sources, _fetched(run, sources, _TIMEOUT_S), strict=True):
        try:
            if page.exchange.status != 200:
                raise _Unreadable(page.exchange.error or f"HTTP {page.exchange.status}")
            news += read(source, page)
        except _Unreadable as refusal:
            faults[source.url] = str(refusal)
        except Refusal as refusal:
            if len(sources) == 1 or source.url not in run.request.given_up:
                run.unreadable = page
                raise Failure(f"{source.url}: {refusal}", "empty" if _is_breakage(refusal) else "script") from None
            faults[source.url] = str(refusal)
    if sources and len(faults) == len(sources):
        raise Failure("; ".join(f"{url}: {why}" for url, why in list(faults.items())[:5]))
    for url, why in faults.items():
        source_failed(run, url, why)
        results.log(run, f"Cannot read {url}: {why}")
    return news


def _is_breakage(refusal: Refusal) -> bool:
    return isinstance(refusal, Failure) and refusal.cause == "empty"


def _lost(what: str) -> Failure:
    return Failure(f"{what}. The page has probably changed", "empty")


def _decoded(run: Run, page: Page) -> Any:
    try:
        return run.traced("json_decode", {"text": page.text}, text.json_decode(run, page.text))
    except Refusal as refusal:
        raise _Unreadable(str(refusal)) from None


def _selected(run: Run, page: Page, css: str) -> list[dict[str, str]]:
    if found := run.traced("select", {"html": page.text, "css": css}, markup.select(run, page.text, css, True)):
        run.lookups.note("select", css, page, True)
        return found
    raise _lost(f"the selector {css!r} found nothing")


def new_items(
    run: Run,
    sources: str | list[Any],
    found: list[Any] | None = None,
    include: list[Any] | None = None,
    exclude: list[Any] | None = None,
    where: list[Any] | None = None,
) -> list[News]:
    """`found` are more items that are new already, such as a connector's."""
    conditions = where or []
    sampled: list[News] = []

    def is_wanted(item: News) -> bool:
        words = f"{item['title']}\n{item.get('whole') or item['summary']}"
        # A release's notes often speak of the candidates before it.
        excluded = filters.mentions(item["title"] if "prerelease" in item else words, map(str, exclude or ()))
        return not excluded and (not include or filters.mentions(words, map(str, include)))

    def wanted(items: list[News]) -> list[News]:
        return _meeting(list(filter(is_wanted, map(_summarised, items))), [c for c in conditions if _reads_words(c)])

    def read(source: _Source, page: Page) -> list[News]:
        # A row that fails a condition is not taken as seen: its price may yet fall.
        items = _meeting(_items_of(run, source, page, conditions), [c for c in conditions if not _reads_words(c)])
        fresh = [items[position] for position in memory.only_new(run, items, "id", source.url)]
        run.traced("only_new", {"items": items, "key": "id", "scope": source.url}, fresh)
        if len(fresh) == len(items) and not source.selector:
            fresh = _without_renumbered(run, source, fresh)
        if not (news := wanted(fresh)) and _is_first_trial(run, source):
            news = wanted(items)[: memory.SAMPLE]
        if _is_first_trial(run, source):
            news = news[: max(_SAMPLES - len(sampled), 0)]
            sampled.extend(news)
        links = Counter(item["link"] for item in items)
        return [item | {"source": source.url * (links[item["link"]] == 1)} for item in news]

    given = [_from_connector(item) for item in found or ()]
    news = _read_each(run, sources, read) + _meeting(wanted(given), [c for c in conditions if not _reads_words(c)])
    return [
        {key: value for key, value in item.items() if key != "source"}
        | {"summary": clip(item["summary"], _SUMMARY_CHARS)}
        for item in _each_story_once(run, news)
    ]


def _items_of(run: Run, source: _Source, page: Page, conditions: list[Any]) -> list[News]:
    base = page.exchange.final_url
    if source.css is None and source.path is None:
        return _entries_of(run, page)
    if source.css is not None:
        if not source.allow_empty:
            _selected(run, page, source.css)
        found = rows.html_rows(page.text, source.css, source.fields, base)
    else:
        document = _decoded(run, page)
        found = rows.json_rows(document, source.selector, source.fields, base) or []
        if not found and rows.value_at(document, rows.steps_of(source.selector)) == []:
            return []
    if not found and source.allow_empty:
        return []
    if not found:
        raise _lost(f"no rows with a title or a link are at {source.selector!r}")
    items = [dict(row) for row in found]
    for name in source.fields:
        filled = sum(_value_of(item, name) not in ("", None) for item in items)
        is_needed = (
            name in ("id", "title", "link")
            or _is_first_trial(run, source)
            or any(_needs(condition, name) for condition in conditions)
        )
        if is_needed and not filled:
            raise _lost(f"no row has the field {name!r} ({source.fields[name]!r})")
        if filled in (0, len(items)):  # One that only some rows have may rightly be missing from all.
            run.lookups.note("field", name, None, bool(filled))
    return items


def _without_renumbered(run: Run, source: _Source, entries: list[News]) -> list[News]:
    """A feed that changes its format or its generator gives every entry another id, and keeps its link and title.

    One that reuses a link and a title for its news, as a forecast does, gives them another date or another text.
    """
    before = next((page for page in run.request.previous if page.url == source.url and page.status == 200), None)
    if not entries or not before or not (feed := feeds.read_feed(before.body, before.final_url)):
        return entries

    def traits(entry: Any) -> tuple[object, ...]:
        version = standard_time(entry["published"]) or one_line(html_text(entry["summary"] or entry["content"]))
        return _story_of(entry["link"]), entry["title"], version

    seen = run.scope(source.url).seen
    known = {traits(entry) for entry in feed.entries if fingerprint(entry["id"] or entry["link"]) in seen}
    return [entry for entry in entries if traits(entry) not in known]


def _is_first_trial(run: Run, source: _Source) -> bool:
    return run.request.mode == "trial" and run.scope(source.url).first_sight


def _needs(condition: Any, name: str) -> bool:
    """Whether no row could meet the condition without that field."""
    return bool(condition["field"] == name and condition["op"] not in ("!=", "not contains"))


def _entries_of(run: Run, page: Page) -> list[News]:
    try:
        entries = markup.feed_parse(run, page.text, allow_empty=True)
    except Refusal as refusal:
        raise _Unreadable(str(refusal)) from None
    if not entries and not _WHOLE_FEED.search(page.text):
        raise _Unreadable("the feed is cut short")
    return [dict(entry) for entry in run.traced("feed_parse", {"text": page.text}, entries)]


def _summarised(item: News) -> News:
    """Only what is new is worth taking out of its markup."""
    if "content" not in item:
        return item
    summary = html_text(item["summary"] or item["content"])
    title = item["title"] or clip(one_line(summary), 200)
    return item | {"title": title, "summary": summary, "content": item["content"] or item["summary"]}


def _from_connector(item: Any) -> News:
    whole, has_link = item.get("content", ""), item["link"].startswith("http")
    summary = whole if has_link else f"{item.get('author', '')}\n{clip(whole, 300)}".strip()
    shown = {"summary": summary, "whole": whole, "link": item["link"], "source": "connector" * has_link}
    return {key: value for key, value in item.items() if key != "content"} | shown


def _reads_words(condition: Any) -> bool:
    return condition["field"] in ("title", "summary")


def _value_of(item: News, name: str) -> Any:
    return item.get("fields", {}).get(name, item.get(name))


def _meeting(items: list[News], conditions: list[Any]) -> list[News]:
    columns = {each["field"]: [_value_of(item, each["field"]) for item in items[:50]] for each in conditions}
    return [
        item
        for item in items
        if all(filters.meets(_value_of(item, c["field"]), c["op"], c["value"], columns[c["field"]]) for c in conditions)
    ]


def _each_story_once(run: Run, news: list[News]) -> list[News]:
    """A story is known by its link. Within one source it is the source that says what is new."""
    if not news:
        return news
    told = dict(entry.split() for entry in memory.state_get(run, _STORIES, []))
    kept = []
    for item in news:
        story, source = fingerprint(_story_of(item["link"]), 6), fingerprint(item["source"], 3)
        if not (item["link"] and item["source"]) or told.setdefault(story, source) == source:
            kept.append(item)
    if run.request.mode != "trial":
        memory.state_set(run, _STORIES, [" ".join(entry) for entry in told.items()][-_STORIES_KEPT:])
    return kept


def _story_of(link: str) -> str:
    try:
        parts = urlsplit(link)
    except ValueError:
        return link
    query = sorted(pair for pair in parse_qsl(parts.query, True) if not pair[0].lower().startswith("utm_"))
    return repr((parts.netloc.lower().removeprefix("www."), parts.path.rstrip("/"), query, parts.fragment))


def _text_of(run: Run, source: _Source, page: Page) -> str:
    if source.css:
        shown = "\n".join(html_text(part["html"]) for part in _selected(run, page, source.css))
    elif source.path is not None:
        if (value := rows.value_at(_decoded(run, page), rows.steps_of(source.path))) is None:
            raise _lost(f"nothing is at {source.path!r}")
        shown = value if isinstance(value, str) else text.json_encode(run, value, indent=1)
    else:
        shown = html_text(page.text) if "html" in page.exchange.headers.get("content-type", "html") else page.text
    if not shown.strip():
        raise _lost("there is no text to read")
    return shown


def _swap(run: Run, key: str, source: _Source, value: Any) -> Any:
    """Remember a value, and give the one before. An edit that reads the page another way starts from a new one."""
    before = Reading.of(memory.state_get(run, key))
    memory.state_set(run, key, Reading(source.selector, value).as_state())
    run.traced("state_set", {"key": key, "value": value}, None)
    return before.value if before else None


def page_changes(
    run: Run,
    sources: str | list[Any],
    include: list[Any] | None = None,
    exclude: list[Any] | None = None,
    ignore: list[Any] | None = None,
    language: str = "en",
) -> list[News]:
    ignored = [one_line(folded(str(each))) for each in ignore or ()]

    def is_wanted(line: str) -> bool:
        if any(each in one_line(folded(line)) for each in ignored) or filters.mentions(line, map(str, exclude or ())):
            return False
        return not include or filters.mentions(line, map(str, include))

    def read(source: _Source, page: Page) -> list[News]:
        shown = _AGE.sub("…", _text_of(run, source, page))  # "5 minutes ago" changes by itself.
        if (before := _swap(run, f"wording of {source.url}", source, shown)) is None:
            results.log(run, "Watching:", shown[:300])
            return []
        changes = "\n".join(line for line in text.diff(run, before, shown).splitlines() if is_wanted(line[2:]))
        if len(changes) > _DIFF_CHARS:
            changes = changes[:_DIFF_CHARS] + _say(language, "cut")
        return [{"title": _say(language, "changed"), "summary": changes, "link": source.url}] if changes else []

    return _read_each(run, sources, read)


def word_changes(
    run: Run, sources: str | list[Any], word: str, when: str = "appears", language: str = "en"
) -> list[News]:
    if when not in ("appears", "disappears") or not word.strip():
        raise Refusal('word_changes needs a word, and when = "appears" or "disappears"')
    pattern = re.compile("(?<!not )(?<![没不])" + filters.literal_pattern(word))

    def read(source: _Source, page: Page) -> list[News]:
        holds = bool(pattern.search(folded(_text_of(run, source, page)))) == (when == "appears")
        told = _swap(run, f"word {word} {when} on {source.url}", source, holds)
        return [{"title": _say(language, when, word), "link": source.url}] if holds and not told else []

    return _read_each(run, sources, read)


def stock_changes(run: Run, sources: str | list[Any], language: str = "en") -> list[News]:
    def read(source: _Source, page: Page) -> list[News]:
        is_sold_out = bool(SOLD_OUT.search(_text_of(run, source, page)))
        results.log(run, f"{source.url} {'is' if is_sold_out else 'is not'} marked as sold out")
        was_sold_out = _swap(run, f"stock of {source.url}", source, is_sold_out)
        return [{"title": _say(language, "in stock"), "link": source.url}] if was_sold_out and not is_sold_out else []

    return _read_each(run, sources, read)


def number_changes(
    run: Run,
    sources: str | list[Any],
    label: str = "",
    below: int | float | None = None,
    above: int | float | None = None,
    or_equal: bool = False,
    when: str = "",
    price: bool = False,
    language: str = "en",
) -> list[News]:
    """With a limit, each crossing is news. Without, each move is, or each that goes the way of `when`."""
    limits_ = {sign + "=" * or_equal: limit for sign, limit in (("<", below), (">", above)) if limit is not None}
    several = len(_sources(sources)) > 1

    def number_in(shown: str) -> int | float | None:
        # A lone dot in a rate is a fraction, and in a shop's price it groups thousands.
        return filters.amount(shown) if price and not re.fullmatch(r"[\d.]+", shown) else parse_number(shown)

    def read(source: _Source, page: Page) -> list[News]:
        shown = _shown_number(run, source, page, label)
        if (value := number_in(shown)) is None:
            raise _lost(f"{clip(shown, 80)!r} is not a number")
        series = (label or ("price" if price else "value")) + f" {source.url}" * several
        results.record(run, series, value, _unit_of(shown))
        results.log(run, "Now", shown)
        before = _swap(run, f"{label or 'number'} on {source.url}", source, shown)
        if limits_:
            passed = next(
                (f"{sign} {limit}" for sign, limit in limits_.items() if filters.meets(value, sign, limit)), ""
            )
            is_news = passed not in ("", memory.state_get(run, f"limit passed on {source.url}"))
            memory.state_set(run, f"limit passed on {source.url}", passed)
            sign, _, limit = passed.partition(" ")
            title = is_news and _say(
                language, "crossed", shown, _say(language, sign), shown[0] * (shown[0] in "$€£¥￥") + limit
            )
        else:
            was = None if before is None else number_in(before)
            is_news = was is not None and filters.meets(value, {"falls": "<", "rises": ">"}.get(when, "!="), was)
            title = is_news and _say(language, "moved", shown, before)
        return [{"title": title, "link": source.url}] if title else []

    return _read_each(run, sources, read)


def _shown_number(run: Run, source: _Source, page: Page, label: str) -> str:
    if not label:
        return _selected(run, page, source.css)[0]["text"] if source.css else _text_of(run, source, page)
    pattern = rf"(?mi)^{re.escape(label)}[:：\s]+([-−]?[$€£¥￥]? ?\d.*)"
    if found := re.search(pattern, _text_of(run, source, page)):
        return found[1]
    raise _lost(f"no line starts with {label!r} and a number")


def _unit_of(shown: str) -> str:
    found = re.search(r"[$€£¥￥%元]|°[CF]|\b[A-Z]{3}\b", shown)
    return found[0] if found else ""


def outages(run: Run, sources: str | list[Any], language: str = "en") -> list[News]:
    listed, news = _sources(sources), []
    first = _fetched(run, listed, _UPTIME_TIMEOUT_S)
    # One lost request is no outage.
    doubted = [source for source, page in zip(listed, first, strict=True) if _fault_of(page)]
    second = {source.url: page for source, page in zip(doubted, _fetched(run, doubted, _UPTIME_TIMEOUT_S), strict=True)}
    for source, page in zip(listed, first, strict=True):
        again = second.get(source.url, page)
        if (why := _fault_of(page if _was_left_alone(again) else again)) is None:
            continue
        key = f"uptime of {source.url}"
        last = memory.state_get(run, key)
        if why and last != "down":
            news.append({"title": _say(language, "down", source.url, why)})
        elif not why and last not in (None, "up"):
            news.append({"title": _say(language, "up", source.url)})
        # The first look is the trial, so an outage that it finds has yet to be told.
        memory.state_set(run, key, "up" if not why else "down" if last or run.request.mode != "trial" else "found down")
    return news


def _fault_of(page: Page) -> str | None:
    """Empty if the site is up, as one is that turns robots away. None if that is not known."""
    exchange = page.exchange
    if exchange.error_kind == "not_granted":
        raise Failure(exchange.error)
    if exchange.error_kind == "offline" or _was_left_alone(page):
        return None
    is_refusal = exchange.status in (401, 403, 429) or exchange.error_kind in ("bot_check", "too_large")
    return "" if is_refusal or exchange.status // 100 in (2, 3) else exchange.error or f"HTTP {exchange.status}"


def _was_left_alone(page: Page) -> bool:
    """Its host has asked for a rest, as one under maintenance does."""
    return page.exchange.error_kind == "rate_limited"
