"""A job's memory: its state, and what `only_new` and the connectors have seen, scope by scope."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from hashlib import blake2b
from typing import Any

from hexclaw_mcp.core.outcomes import Memory
from hexclaw_mcp.core.urls import urls_in

KEPT = 10_000
_NAMES_KEPT = 200

# How the keys of a memory start.
SEEN = "seen:"
CONNECTOR = f"{SEEN}connector "
STATE = "state:"
HANDOVER = "handover"
READ_BY = "read by"
"""In a watch's state: the selector that gave the value."""

# In place of an edit's number: for a scope that only an edit's trial has used, and for one that nothing has.
_ONLY_TRIED = -1
_UNUSED = -2


def fingerprint(identity: str, size: int = 8) -> str:
    return blake2b(identity.encode(), digest_size=size).hexdigest()


class Scope:
    def __init__(self, stored: str | None) -> None:
        memory = json.loads(stored) if stored else {}
        self.first_sight = stored is None
        self.seen: dict[str, None] = dict.fromkeys(memory.get("seen", "").split())
        """Fingerprints, the longest absent first."""
        self.names: list[str] = memory.get("names", "").split()
        """Fingerprints of the latest items' titles, by which an edited script knows them under another key."""
        self.key: str | None = memory.get("key")
        self.edit: int = memory.get("edit", _UNUSED if self.first_sight else 0)
        """How often the job had been edited when a run last used this scope."""
        self.was_tried: bool = memory.get("tried", False)
        """Whether an edit's trial has added to it since then."""
        self.down: list[str] = memory.get("down", [])
        """Pages that have been down since first sight. What they hold on their return is not news."""
        self.unread: Callable[[], set[str]] = set
        """Gives more of those once the run is over, since a script may ask for them after its last `only_new`."""
        self.portion: int = memory.get("portion", 0)
        """While it works through a backlog: how many items one run can handle."""
        self.is_blank: bool = memory.get("blank", False)
        """Whether the last run gave it no items at all."""
        self.returned: set[str] = set()
        self.present: dict[str, str] = {}
        """The fingerprint and name of each item that this run has met."""
        self.owed: set[str] = set()
        """Those of them that are to stay new."""
        self.kept = True

    def admit(self, mark: str, name: str = "") -> bool:
        """Note that an item is on the page, and say whether this is the first that we see of it."""
        new = mark not in self.seen and mark not in self.present
        self.present[mark] = name
        return new

    def stored(self) -> str:
        present = {mark: name for mark, name in self.present.items() if mark not in self.owed}
        extras = {
            "names": _latest(self.names, set(filter(None, present.values())), _NAMES_KEPT),
            "key": self.key,
            "edit": 0 if self.edit == _UNUSED else self.edit,
            "portion": self.portion,
            "blank": self.is_blank,
        }
        down = sorted(self.unread().union(self.down) - self.returned)
        memory = {"seen": _latest(list(self.seen), set(present), KEPT), "down": down}
        return json.dumps(memory | {name: value for name, value in extras.items() if value})


def _latest(earlier: list[str], present: set[str], most_absent: int) -> str:
    absent = [mark for mark in earlier if mark not in present]
    # Sorted, so that a page that only shuffles its items changes nothing.
    return " ".join(absent[-most_absent:] + sorted(present))


class Bookmark(Scope):
    """What a connector remembers of one source. The cursor is empty until it has first seen it."""

    def __init__(self, stored: str | None) -> None:
        super().__init__(stored)
        self.cursor: dict[str, Any] = json.loads(stored or "{}").get("cursor", {})

    def stored(self) -> str:
        return json.dumps(json.loads(super().stored()) | {"cursor": self.cursor}, sort_keys=True)


@dataclass
class Handover:
    """What the latest edit of the script left for the runs that follow it."""

    edit: int = 0
    """Its number. A job that was never edited has 0."""
    since: float = 0
    """When the job last worked before it."""
    settled_run: int | None = None
    """The last run before it that left nothing on its pages unsent."""
    read: list[str] = field(default_factory=list)
    """Fingerprints of the URLs that the job has named or read."""
    new_words: list[str] = field(default_factory=list)
    """Fingerprints of the words that it brought into the script. A URL built with one is a new address."""
    left: list[str] = field(default_factory=list)
    """URLs that the script no longer names."""
    found_again: list[str] = field(default_factory=list)
    """New addresses at which its trial found items that the job knows."""
    same_page: dict[str, str] = field(default_factory=dict)
    """A watched page's old address, and its new one."""
    rekeyed: list[str] = field(default_factory=list)
    """The scopes whose old items have new fingerprints."""
    judged: list[str] = field(default_factory=list)
    """Names of known items that its trial met. If one has yet another fingerprint later, it has changed."""

    @classmethod
    def of(cls, memory: Memory) -> "Handover":
        return cls(**json.loads(memory.get(HANDOVER, "{}")))

    def stored(self) -> Memory:
        return {HANDOVER: json.dumps(asdict(self))}


def state_in(memory: Memory) -> dict[str, Any]:
    """What `state_set` has stored, by the script's own keys."""
    return {key.removeprefix(STATE): json.loads(value) for key, value in memory.items() if key.startswith(STATE)}


def seen_in(memory: Memory) -> Memory:
    """The part of a job's memory that belongs to `only_new` and the connectors."""
    return {key: value for key, value in memory.items() if key.startswith(SEEN)}


def is_read_anew(key: str, stored: str, own: Memory) -> bool:
    """Whether a trial read a watched value by another selector, so that the job's own cannot be compared with it."""
    start = f'{{"{READ_BY}": '
    if not (key.startswith(STATE) and stored.startswith(start) and own.get(key, "").startswith(start)):
        return False
    return bool(json.loads(stored)[READ_BY] != json.loads(own[key])[READ_BY])


def merged(own: Memory, learned: Memory) -> Memory:
    """A job's memory with what a trial learned. Its own state and bookmarks stand, and what either has seen is seen."""
    memory = learned | own | {key: stored for key, stored in learned.items() if is_read_anew(key, stored, own)}
    for key, stored in seen_in(learned).items():
        if key not in own and HANDOVER in learned:
            memory[key] = json.dumps(json.loads(stored) | {"edit": _ONLY_TRIED, "tried": True})
        elif key in own and not key.startswith(CONNECTOR):
            memory[key] = _joined(own[key], Scope(stored))
    if HANDOVER not in learned:
        return memory
    for old, new in Handover.of(learned).same_page.items():
        moved = (key for key in own if key.startswith(STATE) and old in urls_in(key))
        memory |= {key.replace(old, new): own[key] for key in moved}
    return memory | {HANDOVER: learned[HANDOVER]}


def _joined(stored: str, tried: Scope) -> str:
    scope = Scope(stored)
    both = {
        "seen": " ".join(scope.seen | tried.seen),
        "names": " ".join(dict.fromkeys(scope.names + tried.names)),
        "down": tried.down,
        "tried": scope.was_tried or not tried.seen.keys() <= scope.seen.keys(),
    }
    return json.dumps(json.loads(stored) | both)
