"""Everything that one run has gathered so far. Builtins read it and add to it."""

import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

from hexclaw_mcp.core import limits
from hexclaw_mcp.core.outcomes import Call, Memory, Outcome, RunRequest
from hexclaw_mcp.sandbox.failures import too_large
from hexclaw_mcp.sandbox.lookups import Lookups
from hexclaw_mcp.sandbox.portions import Portion
from hexclaw_mcp.sandbox.scopes import SEEN, Bookmark, Scope
from hexclaw_mcp.sandbox.session import Page, Session

T = TypeVar("T")

_STATUS_READ = re.compile(r"""(\[|\.get\()\s*["'](status|error|error_kind)["']""")


class Run:
    def __init__(self, request: RunRequest, variables: dict[str, str], ask_to_post: Callable[[], None]) -> None:
        self.request = request
        self.started = time.monotonic()
        self.deadline = self.started + min(request.timeout_s, limits.MAX_TIMEOUT_S)
        self.ask_to_post = ask_to_post
        self.session = Session(request, variables)
        self.lookups = Lookups(request.script)
        self.scopes: dict[str, Scope] = {}
        self.portion = Portion()
        self.outcome = Outcome("success")
        self.emitted = False
        self.called: set[str] = set()
        self.asked_for: set[str] = set()
        """The URLs that the script itself has requested."""
        self.unreadable: Page | None = None
        """A page that is not in the format that the script took it for."""
        self.log_bytes = 0
        self.memory: Memory = dict(request.memory)
        self._memory_bytes = sum(map(_size, self.memory.items()))

    def again(self, portion_size: int | None) -> "Run":
        """The same run from its start, in the time that is left. What it has fetched is not fetched again."""
        run = Run(self.request, {}, self.ask_to_post)
        run.started, run.deadline, run.portion = self.started, self.deadline, Portion(portion_size)
        run.session = self.session
        run.session.rewind()
        return run

    @property
    def elapsed_ms(self) -> float:
        return (time.monotonic() - self.started) * 1000

    @property
    def reads_statuses(self) -> bool:
        """A script that never looks at a status cannot tell an error page from the page. Connectors look."""
        return not self.called & {"http_get", "http_post"} or _STATUS_READ.search(self.request.script) is not None

    def request_deadline(self, timeout_s: float | None = None) -> float:
        return min(time.monotonic() + (timeout_s or limits.REQUEST_TIMEOUT_S), self.deadline)

    def traced(self, builtin: str, arguments: dict[str, Any], result: T) -> T:
        """Note a step that one builtin takes with another, as if the script had called that."""
        if self.request.trace:
            self.outcome.trace.append(Call(builtin, arguments, result))
        return result

    def scope(self, name: str) -> Scope:
        key = SEEN + name
        return self.scopes.get(key) or self.scopes.setdefault(key, Scope(self.memory.get(key)))

    def bookmark(self, source: str) -> Bookmark:
        key = f"{SEEN}connector {source}"
        if not isinstance(found := self.scopes.get(key), Bookmark):
            found = self.scopes[key] = Bookmark(self.memory.get(key))
        return found

    def remember(self, key: str, value: str) -> None:
        old = self.memory.get(key)
        self._memory_bytes += _size((key, value)) - (0 if old is None else _size((key, old)))
        if self._memory_bytes > limits.STATE_BYTES:
            raise too_large("The job's state", limits.STATE_BYTES, "Keep a hash or the latest values only")
        self.memory[key] = value

    def page_of(self, text: str) -> Page | None:
        """The fetched page whose whole body this is."""
        return next((page for page in reversed(self.session.pages) if page.text == text), None)


def _size(entry: tuple[str, str]) -> int:
    return len(entry[0].encode()) + len(entry[1].encode())
