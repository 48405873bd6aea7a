"""The lists on a page, and which of them the page is for."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile
from statistics import fmean, median

from hexclaw_mcp.pages.links import absolute
from hexclaw_mcp.pages.survey import HEADINGS, Box, Survey, rows_around, survey_of
from hexclaw_mcp.pages.tree import base_of, parse, text_of

_MOST_LISTS = 10
_SAMPLES = 3
_ROWS_JUDGED = 60
_STRONG_SCORE = 100
_FAIR_SCORE = 25
_CLEAR_LEAD = 1.6
_LEAST_ARTICLE = 800

_ROW_TAGS = ("li", "tr", "article")
_INLINE_TAGS = ("a", "b", "i", "em", "strong", "span", "code", "font", "cite", "sup")
_FURNITURE_TAGS = ("nav", "aside", "footer", "header", "select")
_FURNITURE_ROLES = ("navigation", "complementary", "contentinfo", "banner", "menu")
_FURNITURE = re.compile(
    r"nav(?![a-z]{2})|navbar|navigation|menu|side_?-?bar|aside|foot(?:er|\b)|breadcrumb|pagina|pager|related"
    r"|recommend|comment|social|share|advert|sponsor|promo|popular|trending|blogroll|references|slider|carousel|copyright"
    r"|(?<![a-z])(?:ads?|side|header|toc|tags|rank)(?![a-z])"
)
# "has-sidebar" and its kin name the layout around the main list.
_LAYOUT = re.compile(r"(?<![a-z])(?:has|with|no|layout)(?![a-z])|content.sidebar|sidebar.content")
_TITLE_CLASS = re.compile(r"title|headline|subject|topic", re.I)
_DATE = re.compile(r"\d{4}[-/.年]\d\d?|\d\d?[-/.月:]\d\d|\d, \d{4}| ago\b")


@dataclass(frozen=True)
class ItemList:
    rows: str
    """The selector of the repeated elements."""
    links: str
    """The selector, on the whole page, of each row's title link. Empty if the rows have none."""
    count: int
    samples: list[dict[str, str]]
    """The `text` and `href` of the first few."""
    score: float
    is_furniture: bool
    """Navigation, a sidebar, a footer, comments or adverts."""


@dataclass(frozen=True)
class _Group:
    rows: list[Box]
    links: list[Box]
    score: float
    is_furniture: bool


def find_lists(html: str, base_url: str = "") -> list[ItemList]:
    """The page's repeated elements, best first."""
    return [_described(group, html, base_url) for group in _groups(survey_of(html))]


def main_list(html: str, base_url: str = "") -> ItemList | None:
    """The list of links that the page is for, if one clearly is."""
    survey = survey_of(html)
    groups = [group for group in _groups(survey) if group.links and not group.is_furniture]
    if not groups:
        return None
    best, *others = groups
    if any(best.score < _CLEAR_LEAD * other.score for other in others) or not _carries_page(best, survey):
        return None
    return _described(best, html, base_url)


def _described(group: _Group, html: str, base_url: str) -> ItemList:
    survey = survey_of(html)
    rows = survey.selector(group.rows)
    links = survey.selector(group.links) if group.links else ""
    if links and group.rows[0].tag == "tr" and len(survey.matches(rows)) > len(group.rows):
        rows += f":has({group.links[0].names()[0]})"  # Leaves out the header row.
    nodes = parse(html).css(links or rows)
    base = base_of(survey.tree, base_url)
    samples = [
        {"text": text_of(node), "href": absolute(node.attrs.sget("href"), base) if links else ""}
        for node in nodes[:_SAMPLES]
    ]
    return ItemList(rows, links, len(nodes), samples, round(group.score, 1), group.is_furniture)


@lru_cache(maxsize=1)
def _groups(survey: Survey) -> list[_Group]:
    """The best groups, without those that are only a part of a better one's rows."""
    candidates = filter(None, map(_group, _alike(survey)))
    groups: list[_Group] = []
    taken: set[Box] = set()
    for group in sorted(candidates, key=lambda group: (group.is_furniture, -group.score)):
        members = (group.links or group.rows)[:_ROWS_JUDGED]
        if fmean(taken.isdisjoint(box.lineage()) for box in members) > 0.5:
            groups.append(group)
            taken.update(group.rows)
        if len(groups) == _MOST_LISTS:
            break
    return groups


def _alike(survey: Survey) -> Iterator[list[Box]]:
    """Sets of elements that are reached from the root by the same kind of steps."""
    paths: dict[Hashable, int] = {}
    path_of: dict[Box, int] = {}
    members: dict[int, list[Box]] = defaultdict(list)
    for parent in survey.boxes.values():
        for child, step in _steps(parent):
            path = path_of[child] = paths.setdefault((path_of.get(parent), child.tag, step), len(paths))
            members[path].append(child)
    return (boxes for boxes in members.values() if len(boxes) > 1 or _lone_teaser(boxes[0]))


def _steps(parent: Box) -> Iterator[tuple[Box, Hashable]]:
    """Each child that has text, with what sets it apart from unlike siblings of the same tag."""
    children = [child for child in parent.children if child.length]
    if not children:
        return
    shared = Counter(name for child in children for name in child.classes)
    links = [child for child in children if child.tag == "a"]
    longest = max(links, key=lambda link: link.length) if len(links) <= 3 and links else None
    for child in children:
        name = max(child.classes, key=shared.__getitem__, default="")
        if child.tag in _ROW_TAGS:
            yield child, ""
        elif child.tag == "td":
            yield child, child.position
        elif child.tag == "a":
            yield child, (name, longest in (child, None))
        else:
            has_own_id = child.tag not in HEADINGS and shared[name] < 2 and len(children) < 10
            yield child, (name, child.id if has_own_id else "")


def _group(boxes: list[Box]) -> _Group | None:
    if boxes[0].tag == "a":
        links = [box for box in boxes if _leads_elsewhere(box)]
        rows = _lone_teaser(links[0]) if len(links) == 1 else rows_around(links)
        score = _link_score(links, rows) if rows else 0
    else:
        links, rows = [], boxes
        score = _plain_score(rows)
    if not score:
        return None
    is_furniture = fmean(any(map(_is_furniture, _surroundings(row))) for row in rows[:5]) > 0.5
    return _Group(rows, links, score / 10 if is_furniture else score, is_furniture)


def _leads_elsewhere(link: Box) -> bool:
    href = link.node.attrs.sget("href").strip().lower()
    return href.startswith(("#/", "#!")) or not (href + "#").startswith(("#", "javascript:", "mailto:", "tel:"))


def _lone_teaser(link: Box) -> list[Box]:
    """The row of a list that has one item today, if the link is its headline."""
    if link.tag != "a" or not link.parent or link.parent.tag not in HEADINGS:
        return []
    row = next((box for box in link.lineage() if box.tag in _ROW_TAGS), None)
    if not row or row.length > _LEAST_ARTICLE:
        return []
    is_listed = any("list" in name.lower() for box in islice(row.lineage(), 1, 3) for name in box.classes)
    return [row] if is_listed or row.tag == "li" else []


def _link_score(links: list[Box], rows: list[Box]) -> float:
    """High for many distinct, headline-like links, each leading a row that says more."""
    count = len(links)
    links, rows = links[:_ROWS_JUDGED], rows[:_ROWS_JUDGED]
    titles = [text_of(link.node) for link in links]
    near = [*islice(links[0].lineage(), 3), *links[0].children]
    is_heading = any(box.tag in HEADINGS for box in near)
    if count < 3 and not is_heading:
        return 0
    is_titled = is_heading or any(_TITLE_CLASS.search(name) for box in near for name in box.classes)
    places = len({link.node.attrs.get("href") for link in links}) / len(links)
    wordings = len(set(titles)) / len(links)
    # Bytes, because a Chinese character says as much as several letters.
    title_size = median(min(len(title.encode()), 60) for title in titles)
    detail = median(row.length for row in rows) / median(link.length for link in links)
    # A recurring event repeats its title; "Read more" repeats and is none.
    score = math.sqrt(min(count, 40)) * title_size * places**2 * max(wordings**2, 0.4 * is_heading)
    if is_titled:
        return score * (3 if is_heading else 2) * (1 + math.log(min(max(detail, 1), 8)))
    if fmean(map(_is_in_sentence, links)) > 0.5:
        return score / 10
    is_dated = fmean(bool(_DATE.search(text_of(row.node))) for row in rows[:5]) > 0.5
    return score * (2 if is_dated else 1)


def _is_in_sentence(link: Box) -> bool:
    block = next((box for box in link.lineage() if box.tag not in _INLINE_TAGS), link)
    inline = block.length - sum(box.length for box in block.children[:20] if box.tag != "a")
    return (block.length if block.tag == "p" else inline) > 2 * block.link_length + 40


def _plain_score(rows: list[Box]) -> float:
    """Rows with no link count only as siblings that the page itself marks as items."""
    first = rows[0]
    is_item = first.tag in ("li", "article") or (first.tag in ("div", "section") and first.classes)
    if not is_item or len(rows) < 3 * len({row.parent for row in rows}):
        return 0
    if fmean(row.link_length > 0 for row in rows) > 0.3:
        return 0
    return math.sqrt(min(len(rows), 40)) * median(min(row.length, 60) for row in rows) / 4


def _surroundings(row: Box) -> Iterator[Box]:
    return takewhile(lambda box: box.tag not in ("main", "body"), row.lineage())


def _is_furniture(box: Box) -> bool:
    attributes = box.node.attributes
    if box.tag in _FURNITURE_TAGS or attributes.get("role") in _FURNITURE_ROLES:
        return True
    names = (name.lower() for name in (*box.classes, box.id))
    return any(_FURNITURE.search(name) and not _LAYOUT.search(name) for name in names)


def _carries_page(group: _Group, survey: Survey) -> bool:
    """Whether the list is the page's content, not what stands beside an article or is left of a page."""
    inside = set(group.rows)
    listed = sum(row.length for row in group.rows)
    outside = prose = 0
    pending = survey.matches("body") or [next(iter(survey.boxes.values()))]
    for box in pending:
        own = box.length - sum(child.length for child in box.children)
        sentences = box.length - box.link_length if box.tag == "p" else own
        outside += own
        prose += sentences if sentences > 80 else 0
        pending += (
            child
            for child in box.children
            if child not in inside
            and (child.length > max(_LEAST_ARTICLE, 0.8 * box.length) or not _is_furniture(child))
        )
    if prose > max(_LEAST_ARTICLE, listed):
        return False
    is_numbered = all(re.search(r"\d", link.node.attrs.sget("href")) for link in group.links)
    return group.score >= _STRONG_SCORE or (listed > outside and (group.score >= _FAIR_SCORE or is_numbered))
