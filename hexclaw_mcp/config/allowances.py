"""The daily limits on unattended spending. A day is a calendar day in the configured time zone."""

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.zones import iso
from hexclaw_mcp.store import spending
from hexclaw_mcp.store.spending import Allowance


class Spent(Refusal):
    def __init__(self, allowance: Allowance) -> None:
        super().__init__(f"Today's {allowance} is spent.")
        self.allowance = allowance


def today(home: Home) -> str:
    return iso(home.now(), home.settings.timezone)[:10]


def left(home: Home, allowance: Allowance) -> int:
    limit: int = getattr(home.settings, allowance)
    return max(0, limit - spending.used(home.db, today(home), allowance))


def spend(home: Home, allowance: Allowance, amount: int) -> None:
    spending.spend(home.db, today(home), allowance, amount)
