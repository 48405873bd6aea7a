"""Whether new elements are neither a part of what a selector used to pick, nor more than it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from hexclaw_mcp.pages.survey import Box, rows_around
from hexclaw_mcp.repair.rules.layout import Group, Layout, are_nested, classes_of, has_attributes, within
from hexclaw_mcp.repair.rules.likeness import Profile, agreement, aspect, counterpart, likeness, link_form, overlap

_MOST_SIBLINGS = 50


@dataclass(frozen=True)
class Extent:
    old: Layout
    new: Layout
    lost: Group

    @cached_property
    def parts(self) -> dict[Group, bool]:
        return _parts(self.old, self.lost)

    @cached_property
    def bystanders(self) -> list[Profile]:
        return [found for group, found in self.old.groups_like(self.lost).items() if not are_nested(group, self.lost)]

    def fits(self, found: Group) -> bool:
        if not has_attributes(found, self.lost) or (_outsiders(found) and not _outsiders(self.lost)):
            return False
        if rows_passed_over(self.new, found) > rows_passed_over(self.old, self.lost):
            return False
        if len(self.old.surveys) > 1 and _has_several_per_row(self.lost) != _has_several_per_row(found):
            return False
        (main, was_whole), *other_parts = self.parts.items()
        (successor, is_whole), *others = _parts(self.new, found).items()
        if was_whole:
            is_complete = is_whole or self._leaves_out_strangers(successor, found)
        else:
            is_complete = self._leaves_out_the_same(main, successor, found)
        return (
            is_complete
            and all(self._comes_from_lost(part) for part, _ in others)
            and all(self._is_covered(part, found) for part, _ in other_parts)
        )

    def _leaves_out_strangers(self, successor: Group, found: Group) -> bool:
        """Whether the rows left out are of another kind, as adverts among the items are."""
        picked = set(found)
        passed = tuple(box for box in successor if box not in picked)
        theirs, ours = self.new.profile(passed), self.new.profile(found)
        is_unlike = min(agreement(theirs, ours, name) for name in ("link", "inside")) < 0.3
        has_old_items = agreement(self.old.profile(self.lost), theirs, "content")
        return is_unlike and set(passed) <= _outsiders(successor) and not has_old_items

    def _leaves_out_the_same(self, main: Group, successor: Group, found: Group) -> bool:
        taken = {self.old.text(box) for box in self.lost}
        left = {self.old.text(box) for box in main} - taken
        picked = {self.new.text(box) for box in found}
        passed = {self.new.text(box) for box in successor} - picked
        # If nothing is left out now, what used to be must have gone.
        return not (picked & left or passed & taken) and bool(passed or picked <= taken or len(successor) < len(main))

    def _comes_from_lost(self, part: Group) -> bool:
        found = self.new.profile(part)
        own = max(likeness(self.old.profile(group), found) for group in self.parts)
        return (own >= 0.6 or len(self.parts) > 1) and all(likeness(other, found) < own for other in self.bystanders)

    def _is_covered(self, part: Group, found: Group) -> bool:
        successor = counterpart(self.old.profile(part), self.new.groups_like(part), (), are_nested)
        return successor is None or are_nested(successor, found)


def _parts(layout: Layout, boxes: Group) -> dict[Group, bool]:
    """The groups that some elements are in, the main one first, and whether each is taken whole."""
    counts = Counter(layout.group_of[box][0] for box in boxes)
    return {layout.group_of[first]: count == len(layout.group_of[first]) for first, count in counts.most_common()}


def _outsiders(group: Group) -> set[Box]:
    """Members that, at some level around them, have none of the classes that most of the others have."""
    outsiders: set[Box] = set()
    for level in zip(*(box.lineage() for box in group), strict=False):
        classes = [set(classes_of(box)) or {""} for box in level]
        usual = {name for name, share in aspect(classes).items() if share > 0.5}
        outsiders.update(box for box, own in zip(group, classes, strict=True) if usual and not usual & own)
    return outsiders


def rows_passed_over(layout: Layout, group: Group) -> int:
    """The rows beside the group's that link to an item, as a lead story does, and have nothing selected."""
    rows = rows_around(group)
    taken, links = set(rows), layout.profile(group)["link"]
    beside = (box for parent in dict.fromkeys(row.parent for row in rows) if parent for box in parent.children)
    others = islice((box for box in beside if box not in taken and box.tag == rows[0].tag), _MOST_SIBLINGS)

    def has_item(row: Box) -> bool:
        addresses = filter(None, (box.node.attrs.get("href") for box in within(row)))
        return any(overlap(links, aspect([link_form(address)])) > 0.4 for address in addresses)

    return sum(map(has_item, others)) if len(rows) > 1 else 0


def _has_several_per_row(group: Group) -> bool:
    counts = Counter(list(box.lineage())[-1] for box in group)
    return 2 * sum(count > 1 for count in counts.values()) > len(counts)
