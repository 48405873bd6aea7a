"""A page's elements with what is known of each, and short selectors for them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from hexclaw_mcp.pages.tree import UNSEEN, parse, too_deep

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

# What repeats in a larger page has shown itself long before this.
_MOST_TAGS = 100_000
# Trying a selector costs size times depth.
_MOST_DEPTH = 512
_MOST_LEVELS = 40
_MOST_STEPS = 8
_STRAYS_SAMPLED = 40

_PLAIN_NAME = re.compile(r"[A-Za-z][\w-]{,39}", re.ASCII)
# Names that a build, an item's own data, its state or its place on the screen decides.
_UNSTABLE = re.compile(
    r"\d\d|\d[A-Za-z]|[A-Z]{2}[a-z]*[A-Z][a-z]|^(?:css|sc|jsx|svelte|category|tag|author|format|status|is|has"
    r"|col|[mp][trblxy]?|[wh]|gap|bg|font|items|justify|text(?=-(?:[a-z]{2}|left|right|center)$))-"
    r"|(?:^|[-_])(?:odd|even|first|last|active|current|selected|alt|sticky|clearfix|clear|cf|flex)$"
)
_TELLING = re.compile(r"title|headline|subject|name|post|entry|item|news|list|story|topic|product|price", re.I)


@dataclass(eq=False, slots=True)
class Box:
    """An element. Lengths count the visible characters under it."""

    node: LexborNode
    tag: str
    parent: "Box | None"
    depth: int
    position: int
    classes: tuple[str, ...]
    id: str
    children: list["Box"] = field(default_factory=list)
    length: int = 0
    link_length: int = 0

    def lineage(self) -> Iterator["Box"]:
        """Itself, then its nearer ancestors."""
        box: Box | None = self
        for _ in range(_MOST_LEVELS):
            if box is None:
                return
            yield box
            box = box.parent

    def names(self) -> list[str]:
        """The simple selectors that match it, best first."""
        names = [f"{self.tag}.{name}" for name in self.classes]
        if self.id:
            names.append(f"#{self.id}")
        if self.tag in ("html", "body"):  # Their classes describe this one page.
            names = []
        names.append(self.tag)
        if self.tag in ("td", "th"):
            names.append(f"{self.tag}:nth-child({self.position})")
        elif self.parent:
            ends = {"first": self.parent.children, "last": reversed(self.parent.children)}
            for end, siblings in ends.items():
                if next(box for box in siblings if box.tag == self.tag) is self:
                    names.append(f"{self.tag}:{end}-of-type")
        return names


class Survey:
    def __init__(self, html: str) -> None:
        cut = next(islice(re.finditer("<", html), _MOST_TAGS, None), None)
        self.is_partial = cut is not None
        self.tree = parse(html[: cut.start()] if cut else html)
        self.boxes: dict[int, Box] = {}
        self.texts: list[tuple[Box, str]] = []
        if self.tree.root:
            for node in self.tree.root.traverse(include_text=True):
                self._add(node)
        for box in reversed(self.boxes.values()):
            if box.tag == "a":
                box.link_length = box.length
            if box.parent:
                box.parent.length += box.length
                box.parent.link_length += box.link_length

    def _add(self, node: LexborNode) -> None:
        parent = self.boxes.get(node.parent.mem_id) if node.parent else None
        if node.is_text_node:
            if parent and parent.tag not in UNSEEN:
                text = node.text_content or ""
                parent.length += len(text.strip())
                self.texts.append((parent, text))
        elif node.is_element_node:
            attributes, tag = node.attributes, node.tag or ""
            box = Box(
                node,
                tag if _PLAIN_NAME.fullmatch(tag) else "*",
                parent,
                parent.depth + 1 if parent else 0,
                len(parent.children) + 1 if parent else 1,
                stable_names(attributes.get("class") or ""),
                "".join(stable_names((attributes.get("id") or "").replace(" ", "?"))),
            )
            if box.depth > _MOST_DEPTH:
                raise too_deep(_MOST_DEPTH)
            self.boxes[node.mem_id] = box
            if parent:
                parent.children.append(box)

    def selector(self, targets: Sequence[Box]) -> str:
        """A short selector for elements of one depth that matches as little else as it can."""
        levels = [_shared_names(boxes) for boxes in zip(*(box.lineage() for box in targets), strict=False)]
        steps = {0: levels[0][0]}
        # Even where a bare tag would do today, it would match anything that the site adds later.
        for level, names in enumerate(levels):
            if names[0] in HEADINGS or _is_named(names[0]):
                steps[level] = names[0]
            if _is_named(names[0]):
                break
        wanted = set(targets)
        tried: dict[str, int] = {}
        for _ in range(_MOST_STEPS):
            for css in (_written(steps, " "), _written(steps, " > ")):
                strays = [box for box in self.matches(css) if box not in wanted]
                if not strays:
                    return css
                tried[css] = len(strays)
            if not _narrow(steps, levels, strays[:: len(strays) // _STRAYS_SAMPLED + 1]):
                break
        return min(tried, key=tried.__getitem__)

    def matches(self, css: str) -> list[Box]:
        return [box for node in self.tree.css(css) if (box := self.boxes.get(node.mem_id))]


def rows_around(members: Sequence[Box]) -> list[Box]:
    """The largest elements that each hold one of the members."""
    rows = list(members)
    while len(rows) > 1:
        parents = list(dict.fromkeys(row.parent for row in rows if row.parent))
        if len(parents) < max(2, 0.8 * len(members)):
            break
        rows = parents
    return rows


@lru_cache(maxsize=1)
def survey_of(html: str) -> Survey:
    return Survey(html)


@lru_cache(maxsize=1024)
def stable_names(attribute: str) -> tuple[str, ...]:
    """The classes likely to outlive this copy of the page, the most telling first."""
    names = [name for name in attribute.split() if _PLAIN_NAME.fullmatch(name) and not _UNSTABLE.search(name)]
    return tuple(sorted(dict.fromkeys(names), key=lambda name: not _TELLING.search(name)))[:6]


def _is_named(name: str) -> bool:
    return "." in name or "#" in name


def _shared_names(boxes: Sequence[Box]) -> list[str]:
    distinct = dict.fromkeys(boxes)
    counts = Counter(name for box in distinct for name in box.names())
    return [name for name, count in counts.items() if count == len(distinct)] or ["*"]


def _written(steps: dict[int, str], adjacent: str) -> str:
    levels = sorted(steps, reverse=True)
    return "".join(steps[n] + (adjacent if n - 1 in steps else " ") for n in levels[:-1]) + steps[0]


def _narrow(steps: dict[int, str], levels: list[list[str]], strays: list[Box]) -> bool:
    """Add the step that rules out most strays, or failing that the next ancestor. False if none is left."""
    lineages = [[set(box.names()) for box in stray.lineage()] for stray in strays]
    anywhere = [set().union(*lineage[1:]) for lineage in lineages]
    gap = next(level for level in range(len(steps) + 1) if level not in steps)

    def gain(step: tuple[int, str]) -> float:
        level, name = step
        if level <= gap:
            ruled_out = sum(level >= len(lineage) or name not in lineage[level] for lineage in lineages)
        else:
            ruled_out = sum(name not in names for names in anywhere)
        return ruled_out * (0.3 if ":" in name else 1 if _is_named(name) else 0.8)

    options = [
        (level, name)
        for level, names in enumerate(levels)
        for name in names
        if level not in steps or (name != steps[level] and not name.startswith("#") and "*" not in name)
    ]
    best = max(options, key=gain, default=None)
    if best and gain(best):
        level, name = best
        steps[level] = steps[level] + re.sub(r"^[\w-]+", "", name) if level in steps else name
    elif gap < len(levels):
        steps[gap] = levels[gap][0]
    else:
        return False
    return True
