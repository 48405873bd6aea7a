"""A job's memory: its state, and what `only_new` and the connectors have seen, scope by scope."""

import json
from hashlib import blake2b
from typing import Any

from hexclaw_mcp.outcomes import Memory

KEPT = 10_000

# How the keys of a memory start.
SEEN = "seen:"
STATE = "state:"


def fingerprint(identity: str) -> str:
    return blake2b(identity.encode(), digest_size=8).hexdigest()


class Scope:
    def __init__(self, stored: str | None) -> None:
        memory = json.loads(stored) if stored else {}
        self.first_sight = stored is None
        self.seen: dict[str, None] = dict.fromkeys(memory.get("seen", "").split())
        """Fingerprints, the longest absent first."""
        self.down: list[str] = memory.get("down", [])
        """Pages that have been down since first sight. What they hold on their return is not news."""
        self.returned: set[str] = set()
        self.present: dict[str, None] = {}
        self.kept = True

    def admit(self, mark: str) -> bool:
        """Note that an item is on the page, and say whether this is the first that we see of it."""
        new = mark not in self.seen and mark not in self.present
        self.present[mark] = None
        return new

    def stored(self) -> str:
        absent = [mark for mark in self.seen if mark not in self.present]
        surplus = max(len(absent) - KEPT, 0)
        # Sorted, so that a page that only shuffles its items changes nothing.
        seen = " ".join(absent[surplus:] + sorted(self.present))
        return json.dumps({"seen": seen, "down": [url for url in self.down if url not in self.returned]})


class Bookmark(Scope):
    """What a connector remembers of one source. The cursor is empty until it has first seen it."""

    def __init__(self, stored: str | None) -> None:
        super().__init__(stored)
        self.cursor: dict[str, Any] = json.loads(stored or "{}").get("cursor", {})

    def stored(self) -> str:
        return json.dumps(json.loads(super().stored()) | {"cursor": self.cursor}, sort_keys=True)


def state_in(memory: Memory) -> dict[str, Any]:
    """What `state_set` has stored, by the script's own keys."""
    return {key.removeprefix(STATE): json.loads(value) for key, value in memory.items() if key.startswith(STATE)}


def seen_in(memory: Memory) -> Memory:
    """The part of a job's memory that belongs to `only_new`."""
    return {key: value for key, value in memory.items() if key.startswith(SEEN)}


def merged(own: Memory, learned: Memory) -> Memory:
    """A job's memory with what a trial learned. Its own state stands, and what either has seen is seen."""
    memory = learned | own
    for key in seen_in(own).keys() & learned.keys():
        scope = Scope(own[key])
        scope.present = Scope(learned[key]).seen
        memory[key] = scope.stored()
    return memory
