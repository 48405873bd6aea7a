"""More new items than one run can handle are handed to the script in portions. The rest stay new."""

from dataclasses import dataclass

from hexclaw_mcp.core.outcomes import Outcome, RunRequest


@dataclass
class Portion:
    size: int | None = None
    """The most new items that this run takes. None takes all."""
    taken: int = 0
    left: int = 0

    def take(self, count: int) -> int:
        """How many of `count` further new items fit."""
        fitting = count if self.size is None else max(min(count, self.size - self.taken), 0)
        self.taken += fitting
        self.left += count - fitting
        return fitting

    def smaller(self, request: RunRequest, outcome: Outcome) -> "Portion | None":
        """What to try next after a run that met a limit. A trigger's items would not come a second time."""
        may_help = outcome.cause == "limit" and self.taken > 1 and request.trigger is None
        return Portion(max(self.taken // 4, 1)) if may_help else None
