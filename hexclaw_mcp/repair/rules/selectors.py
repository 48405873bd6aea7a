"""A CSS selector whose elements have been renamed, wrapped or given other tags."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hexclaw_mcp.pages.survey import Box
from hexclaw_mcp.pages.tree import parse, text_of
from hexclaw_mcp.repair.rules.layout import Group, Layout, are_nested, classes_of, rows_of
from hexclaw_mcp.repair.rules.likeness import (
    Profile,
    agreement,
    aspect,
    counterpart,
    has_new_neighbour,
    likeness,
    other_meanings,
    text_profile,
)
from hexclaw_mcp.repair.rules.spellings import spellings

_MOST_GROUPS = 2500
_SEEDS = 3
_NEAR_BEST = 0.03


def matches(css: str, markups: list[str]) -> list[list[str]]:
    return [[text_of(node) for node in parse(markup).css(css)] for markup in markups]


def profile(css: str, markups: list[str]) -> Profile:
    return text_profile([text for texts in matches(css, markups) for text in texts])


def mended(css: str, old_markups: list[str], new_markups: list[str]) -> str | None:
    old, new = Layout(old_markups), Layout(new_markups)
    old.landmarks = new.landmarks = set(old.texts) & set(new.texts)
    lost = old.matches(css)
    return _Search(css, old, new, lost).selector() if lost else None


class _Search:
    def __init__(self, css: str, old: Layout, new: Layout, lost: Group) -> None:
        self.css, self.old, self.new, self.lost = css, old, new, lost
        self.parts = _parts(old, lost)
        self.wanted = old.profile(lost)
        self.groups = {group: new.profile(group) for group in _likely(new, lost)}
        self.bystanders = {group: old.profile(group) for group in _likely(old, lost) if not are_nested(group, lost)}

    def selector(self) -> str | None:
        written: dict[Group, str] = {}
        for css in self._spellings():
            if (group := self.new.matches(css)) and group not in written and self._is_new_name(css):
                written[group] = css
        fitting = {group: self.new.profile(group) for group in written if self._has_same_extent(group)}
        scores = {group: likeness(self.wanted, found) for group, found in fitting.items()}
        if not scores:
            return None
        # The least changed spelling, of those that are as good as any.
        best = next(group for group in scores if scores[group] >= max(scores.values()) - _NEAR_BEST)
        rivals = {group: found for group, found in (self.groups | fitting).items() if not are_nested(group, best)}
        is_clear = counterpart(self.wanted, rivals | {best: fitting[best]}, self.bystanders.values()) == best
        return written[best] if is_clear and self._is_same_thing(best) else None

    def _spellings(self) -> Iterator[str]:
        main = self.old.profile(next(iter(self.parts)))
        seeds = sorted(self.groups, key=lambda group: -likeness(main, self.groups[group]))[:_SEEDS]
        for seed in seeds:
            yield from spellings(self.css, self.old, self.new, self.lost, seed)
        for seed in seeds:
            survey = next(survey for survey in self.new.surveys if seed[0].node.mem_id in survey.boxes)
            yield survey.selector([box for box in seed if box.node.mem_id in survey.boxes])

    def _is_new_name(self, css: str) -> bool:
        """A selector that picked something else on the old page still does."""
        return set(self.old.matches(css)) <= set(self.lost)

    def _has_same_extent(self, found: Group) -> bool:
        """Neither a part of what was selected nor more than it: whole groups for whole groups, and no strays."""
        parts = _parts(self.new, found)
        (main, was_whole), (successor, is_whole) = next(iter(self.parts.items())), next(iter(parts.items()))
        if not _has_attributes(found, self.lost) or (_outsiders(found) and not _outsiders(self.lost)):
            return False
        if was_whole and not is_whole and not self._are_foreign(successor, found):
            return False
        if self._passes_over_rows(self.new, found) and not self._passes_over_rows(self.old, self.lost):
            return False
        if not was_whole and not self._leaves_out_the_same(main, successor, found):
            return False
        if len(self.old.surveys) > 1 and _per_row(self.old, self.lost) != _per_row(self.new, found):
            return False
        return all(self._comes_from_lost(part) for part in parts if part is not successor) and all(
            self._is_covered(part, found) for part in self.parts if part is not main
        )

    def _passes_over_rows(self, layout: Layout, group: Group) -> bool:
        """Whether the list has rows like its others in which nothing is selected, such as a lead story."""
        rows = rows_of(group)
        taken, own = set(rows), layout.profile(rows)
        beside = (box for parent in {row.parent for row in rows} if parent for box in parent.children)
        others = [
            layout.profile((box,))
            for box in islice((box for box in beside if box not in taken and box.tag == rows[0].tag), 20)
        ]
        return len(rows) > 1 and any(
            min(agreement(own, other, name) for name in ("link", "inside")) > 0.4 for other in others
        )

    def _are_foreign(self, successor: Group, found: Group) -> bool:
        """Whether the rows left out are of another kind, as adverts among the items are."""
        picked = set(found)
        passed = tuple(box for box in successor if box not in picked)
        theirs, ours = self.new.profile(passed), self.new.profile(found)
        is_unlike = min(agreement(theirs, ours, name) for name in ("link", "inside")) < 0.3
        return is_unlike and set(passed) <= _outsiders(successor) and not agreement(self.wanted, theirs, "content")

    def _leaves_out_the_same(self, main: Group, successor: Group, found: Group) -> bool:
        taken = {self.old.text(box) for box in self.lost}
        left = {self.old.text(box) for box in main} - taken
        picked = {self.new.text(box) for box in found}
        passed = {self.new.text(box) for box in successor} - picked
        # With nothing left out now, only the old items can show that the old filter is not needed.
        return not (picked & left or passed & taken) and bool(passed or picked <= taken or len(successor) < len(main))

    def _comes_from_lost(self, part: Group) -> bool:
        found = self.new.profile(part)
        own = max(likeness(self.old.profile(group), found) for group in self.parts)
        is_nested_stray = len(self.parts) == 1 and own < 0.6
        return not is_nested_stray and all(likeness(other, found) < own for other in self.bystanders.values())

    def _is_covered(self, part: Group, found: Group) -> bool:
        groups = {group: self.new.profile(group) for group in _likely(self.new, part)}
        successor = counterpart(self.old.profile(part), groups, (), are_nested)
        return successor is None or are_nested(successor, found)

    def _is_same_thing(self, found: Group) -> bool:
        """It has the old content or stands in the old place, and is not now called "popular" or "was"."""
        profile = self.new.profile(found)
        lead = [text for text in self.new.lead(found) if text not in self.new.landmarks and len(text) < 40]
        gained = other_meanings([*_labels(found), *lead]) - other_meanings(
            [*_labels(self.lost), *self.old.lead(self.lost)]
        )
        if gained or has_new_neighbour(self.wanted, profile):
            return False
        agrees = partial(agreement, self.wanted, profile)
        if found[0].tag == "script":
            return agrees("inside") > 0.3 or agrees("place") > 0.2
        has_new_heading = lead[:1] == self.new.lead(found)[:1] and self.old.lead(self.lost)[:1] != lead[:1]
        is_placed = bool(self.wanted["place"]) and agrees("place") > 0.2
        if is_placed and not (has_new_heading and len(found) > 1 and len(self.new.surveys) == 1):
            return True
        is_built_alike = min(agrees("inside"), agrees("path"), agrees("near") + 0.1) >= 0.6
        return is_built_alike and (agrees("content") > 0.5 or (len(found) > 2 and agrees("link") > 0.5))


def _outsiders(group: Group) -> set[Box]:
    """Members that, at some level around them, have none of the classes that most of the others have."""
    outsiders: set[Box] = set()
    for level in zip(*(box.lineage() for box in group), strict=False):
        classes = [set(classes_of(box)) or {""} for box in level]
        usual = {name for name, share in aspect(classes).items() if share > 0.5}
        outsiders.update(box for box, own in zip(group, classes, strict=True) if usual and not usual & own)
    return outsiders


def _parts(layout: Layout, boxes: Group) -> dict[Group, bool]:
    """The groups that some elements are in, the main one first, and whether each is taken whole."""
    counts = Counter(layout.group_of[box][0] for box in boxes)
    return {layout.group_of[first]: count == len(layout.group_of[first]) for first, count in counts.most_common()}


def _likely(layout: Layout, lost: Group) -> list[Group]:
    groups = [group for group in layout.groups if _has_attributes(group, lost)]
    return sorted(groups, key=lambda group: abs(len(group).bit_length() - len(lost).bit_length()))[:_MOST_GROUPS]


def _has_attributes(group: Group, lost: Group) -> bool:
    """A link stays a link, a picture a picture, and text text."""
    was, now = lost[0].node.attributes, group[0].node.attributes
    has_text = not lost[0].length or any(box.length for box in group)
    return has_text and all(name in now for name in ("href", "src", "content") if name in was)


def _per_row(layout: Layout, boxes: Group) -> int:
    """The usual number of them in a row that has any, where more than two are all the same."""
    counts = Counter(list(box.lineage())[-1] for box in boxes)
    return min(Counter(counts.values()).most_common(1)[0][0], 2)


def _labels(group: Group) -> set[str]:
    """What all members, or the elements around them, are called."""
    return set.intersection(
        *({label for box in member.lineage() for label in _own_labels(box)} for member in group[:40])
    )


def _own_labels(box: Box) -> list[str]:
    if box.tag in ("html", "body"):
        return []
    return [{"del": "old", "s": "old"}.get(box.tag, box.tag), *classes_of(box), box.node.attrs.sget("id")]
