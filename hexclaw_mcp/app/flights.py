"""Work that may outlast a call. Hosts drop a call after a minute, so the same call made again joins it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from hexclaw_mcp.compiler.progress import Progress, Stage, unheard

Result = TypeVar("Result")
_UNCOLLECTED_S = 600


@dataclass
class _Flight:
    result: Future[Any] = field(default_factory=Future)
    stages: list[tuple[Stage, str]] = field(default_factory=list)
    changed: threading.Condition = field(default_factory=threading.Condition)
    stale_at: float = float("inf")

    def fly(self, work: Callable[[Progress], object]) -> None:
        try:
            self.result.set_result(work(self._report))
        except BaseException as error:
            self.result.set_exception(error)
        self.stale_at = time.monotonic() + _UNCOLLECTED_S
        with self.changed:
            self.changed.notify_all()

    def _report(self, stage: Stage, detail: str) -> None:
        with self.changed:
            self.stages.append((stage, detail))
            self.changed.notify_all()

    def follow(self, progress: Progress, patience_s: float) -> bool:
        """Pass on each stage, in the caller's thread, until the work ends (True) or patience does."""
        deadline, told = time.monotonic() + patience_s, 0
        while True:
            with self.changed:
                if told == len(self.stages):
                    if self.result.done() or (left := deadline - time.monotonic()) <= 0:
                        return self.result.done()
                    self.changed.wait(min(left, 60))
                news, told = self.stages[told:], len(self.stages)
            for stage in news:
                progress(*stage)


class Flights:
    def __init__(self) -> None:
        self._flights: dict[object, _Flight] = {}
        self._lock = threading.Lock()

    def join(
        self, key: object, work: Callable[[Progress], Result], patience_s: float, progress: Progress = unheard
    ) -> Result | None:
        """The result of `work`, or None while it goes on."""
        with self._lock:
            now = time.monotonic()
            self._flights = {key: flight for key, flight in self._flights.items() if flight.stale_at > now}
            if not (flight := self._flights.get(key)):
                flight = self._flights[key] = _Flight()
                threading.Thread(target=flight.fly, args=(work,), daemon=True).start()
        if not flight.follow(progress, patience_s):
            return None
        flight.stale_at = 0
        result: Result = flight.result.result()
        return result
