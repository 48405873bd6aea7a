"""The schedules that never tick: a webhook's call, or other jobs' results, start the run."""

import re
from dataclasses import dataclass, field
from typing import Literal

from hexclaw_mcp.core.language import Language
from hexclaw_mcp.core.schedule.kinds import Schedule

WEBHOOK = "@webhook"
_AFTER = re.compile(r"@after\s+(\S.*)", re.IGNORECASE | re.DOTALL)
_WORDING = {
    "webhook": {"en": "When its webhook is called", "zh": "收到 webhook 调用时"},
    "one": {"en": "After each result of {}", "zh": "每当 {} 产生结果之后"},
    "several": {"en": "Once each of {} has a result", "zh": "当 {} 都产生结果之后"},
}


@dataclass(frozen=True)
class Triggered(Schedule):
    after: tuple[str, ...] = ()
    """The jobs that it follows: names as typed, and ids once stored. None for a webhook."""
    kind: Literal["triggered"] = field(default="triggered", kw_only=True)

    def next_after(self, moment: float) -> None:
        return None

    def last_due(self, first_due: float, now: float) -> tuple[float, int]:
        return first_due, 0

    def shortest_gap(self) -> None:
        return None

    def describe(self, language: Language) -> str:
        kind = ("webhook", "one", "several")[min(len(self.after), 2)]
        return _WORDING[kind][language].format(", ".join(self.after))


def after(jobs: list[str], zone: str) -> Triggered:
    return Triggered(f"@after {', '.join(jobs)}", zone, tuple(jobs))


def read_trigger(text: str, zone: str) -> Triggered | None:
    """None if the text is another kind of schedule."""
    text = text.strip()
    if text.lower() == WEBHOOK:
        return Triggered(WEBHOOK, zone)
    if found := _AFTER.fullmatch(text):
        names = re.findall(r'\s*(?:"([^"]+)"|([^,，、]+))', found[1])
        return after([(quoted or bare).strip() for quoted, bare in names], zone) if names else None
    return None
