"""What is compared from run to run: a text, a word, stock, a number, and whether a site is up."""

import re
from typing import Any

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.memory import Baseline
from hexclaw_mcp.core.strings import clip, folded, one_line
from hexclaw_mcp.pages import filters, rows
from hexclaw_mcp.pages.text import html_text
from hexclaw_mcp.pages.values import parse_number
from hexclaw_mcp.sandbox.builtins import memory, results, text
from hexclaw_mcp.sandbox.builtins.watches.places import (
    News,
    Place,
    decoded,
    fetch_each,
    lost,
    places_of,
    read_each,
    selected,
)
from hexclaw_mcp.sandbox.failures import Failure
from hexclaw_mcp.sandbox.run import Evaluation
from hexclaw_mcp.sandbox.session import Page

_UPTIME_TIMEOUT_S = 15
_DIFF_CHARS = 100_000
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


def _text_of(run: Evaluation, source: Place, page: Page) -> str:
    if source.css:
        shown = "\n".join(html_text(part["html"]) for part in selected(run, page, source.css))
    elif source.path is not None:
        if (value := rows.value_at(decoded(run, page), rows.steps_of(source.path))) is None:
            raise lost(f"nothing is at {source.path!r}")
        shown = value if isinstance(value, str) else text.json_encode(run, value, indent=1)
    else:
        shown = html_text(page.text) if "html" in page.exchange.headers.get("content-type", "html") else page.text
    if not shown.strip():
        raise lost("there is no text to read")
    return shown


def _swap(run: Evaluation, key: str, source: Place, value: Any) -> Any:
    """Remember a value, and give the one before. An edit that reads the page another way starts from a new one."""
    before = Baseline.of(memory.state_get(run, key))
    memory.state_set(run, key, Baseline(source.selector, value).as_state())
    run.traced("state_set", {"key": key, "value": value}, None)
    return before.value if before else None


def page_changes(
    run: Evaluation,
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

    def read(source: Place, page: Page) -> list[News]:
        shown = _AGE.sub("…", _text_of(run, source, page))  # "5 minutes ago" changes by itself.
        if (before := _swap(run, f"wording of {source.url}", source, shown)) is None:
            results.log(run, "Watching:", shown[:300])
            return []
        changes = "\n".join(line for line in text.diff(run, before, shown).splitlines() if is_wanted(line[2:]))
        if len(changes) > _DIFF_CHARS:
            changes = changes[:_DIFF_CHARS] + _say(language, "cut")
        return [{"title": _say(language, "changed"), "summary": changes, "link": source.url}] if changes else []

    return read_each(run, sources, read)


def word_changes(
    run: Evaluation, sources: str | list[Any], word: str, when: str = "appears", language: str = "en"
) -> list[News]:
    if when not in ("appears", "disappears") or not word.strip():
        raise Refusal('word_changes needs a word, and when = "appears" or "disappears"')
    pattern = re.compile("(?<!not )(?<![没不])" + filters.literal_pattern(word))

    def read(source: Place, page: Page) -> list[News]:
        holds = bool(pattern.search(folded(_text_of(run, source, page)))) == (when == "appears")
        told = _swap(run, f"word {word} {when} on {source.url}", source, holds)
        return [{"title": _say(language, when, word), "link": source.url}] if holds and not told else []

    return read_each(run, sources, read)


def stock_changes(run: Evaluation, sources: str | list[Any], language: str = "en") -> list[News]:
    def read(source: Place, page: Page) -> list[News]:
        is_sold_out = bool(SOLD_OUT.search(_text_of(run, source, page)))
        results.log(run, f"{source.url} {'is' if is_sold_out else 'is not'} marked as sold out")
        was_sold_out = _swap(run, f"stock of {source.url}", source, is_sold_out)
        return [{"title": _say(language, "in stock"), "link": source.url}] if was_sold_out and not is_sold_out else []

    return read_each(run, sources, read)


def number_changes(
    run: Evaluation,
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
    several = len(places_of(sources)) > 1

    def number_in(shown: str) -> int | float | None:
        # A lone dot in a rate is a fraction, and in a shop's price it groups thousands.
        return filters.amount(shown) if price and not re.fullmatch(r"[\d.]+", shown) else parse_number(shown)

    def read(source: Place, page: Page) -> list[News]:
        shown = _shown_number(run, source, page, label)
        if (value := number_in(shown)) is None:
            raise lost(f"{clip(shown, 80)!r} is not a number")
        series = _series_of(run, source, label or ("price" if price else "value"), several)
        results.record(run, series, value, _unit_of(shown))
        results.log(run, "Now", shown)
        before = _swap(run, f"{label or 'number'} on {source.url}", source, shown)
        was = None if before is None else number_in(before)
        if limits_:
            passed = next(
                (f"{sign} {limit}" for sign, limit in limits_.items() if filters.meets(value, sign, limit)), ""
            )
            told = memory.state_get(run, f"limit passed on {source.url}") or ""
            memory.state_set(run, f"limit passed on {source.url}", passed)
            sign, _, limit = passed.partition(" ")
            # An edited limit is no new crossing if the value that was told is past it too.
            is_told = told == passed or (told[:1] == sign[:1] and filters.meets(was, sign, limits_.get(sign)))
            is_news = bool(passed) and not is_told
            title = is_news and _say(
                language, "crossed", shown, _say(language, sign), shown[0] * (shown[0] in "$€£¥￥") + limit
            )
        else:
            is_news = was is not None and filters.meets(value, {"falls": "<", "rises": ">"}.get(when, "!="), was)
            title = is_news and _say(language, "moved", shown, before)
        return [{"title": title, "link": source.url}] if title else []

    return read_each(run, sources, read)


def _series_of(run: Evaluation, source: Place, name: str, several: bool) -> str:
    """Each source keeps one series through edits. A job's only source has the plain name, unless another has had it."""
    if not (series := memory.state_get(run, f"series of {name} on {source.url}")):
        is_taken = several or memory.state_get(run, f"series {name}")
        series = f"{name} {source.url}" if is_taken else name
        memory.state_set(run, f"series of {name} on {source.url}", series)
        memory.state_set(run, f"series {name}", True)
    return str(series)


def _shown_number(run: Evaluation, source: Place, page: Page, label: str) -> str:
    if not label:
        return selected(run, page, source.css)[0]["text"] if source.css else _text_of(run, source, page)
    pattern = rf"(?mi)^{re.escape(label)}[:：\s]+([-−]?[$€£¥￥]? ?\d.*)"
    if found := re.search(pattern, _text_of(run, source, page)):
        return found[1]
    raise lost(f"no line starts with {label!r} and a number")


def _unit_of(shown: str) -> str:
    found = re.search(r"[$€£¥￥%元]|°[CF]|\b[A-Z]{3}\b", shown)
    return found[0] if found else ""


def outages(run: Evaluation, sources: str | list[Any], language: str = "en") -> list[News]:
    listed, news = places_of(sources), []
    first = fetch_each(run, listed, _UPTIME_TIMEOUT_S)
    # One lost request is no outage.
    doubted = [source for source, page in zip(listed, first, strict=True) if _fault_of(page)]
    second = {
        source.url: page for source, page in zip(doubted, fetch_each(run, doubted, _UPTIME_TIMEOUT_S), strict=True)
    }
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
