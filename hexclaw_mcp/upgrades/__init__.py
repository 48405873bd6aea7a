"""All that is done once to what an earlier release stored, beyond the migrations' SQL.

Every process asks whether there is work. Only one that finds some loads the code for it.
"""

import logging
from collections.abc import Callable, Collection
from functools import partial

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.sandbox import Sandbox
from hexclaw_mcp.store import jobs
from hexclaw_mcp.store import upgrades as rows

_RECIPES_HELPER = "def tell(title, content):"

log = logging.getLogger(__name__)


def at_start(home: Home) -> None:
    """With a damaged vault.key or a full disk the jobs run on as they are, and the next start tries again."""
    try:
        if rows.is_due(home.db, rows.KEYS):
            from hexclaw_mcp.upgrades import keys

            keys.upgrade(home)
    except Exception as error:
        log.warning("Keys in older jobs are still in the clear. %s", error)


class Upgrader:
    """Turns recipes' scripts into watches, one job at a time. `start` does the work beside the runner's loop."""

    _KEY = "upgrade"

    def __init__(
        self,
        home: Home,
        sandbox: Sandbox,
        start: Callable[[str, Callable[[], Callable[[], object]], Callable[[str], object]], None],
        under_way: Collection[str],
    ) -> None:
        at_start(home)
        self._home, self._sandbox, self._start, self._under_way = home, sandbox, start, under_way
        self._postponed: set[str] = set()
        """Those whose replay could not be made. The next runner tries again."""

    def step(self) -> None:
        due = () if self._KEY in self._under_way else rows.recipe_jobs(self._home.db)
        if job_id := next((each for each in due if each not in self._postponed), None):
            self._start(self._KEY, partial(self._convert, job_id), partial(self._postpone, job_id))

    def _convert(self, job_id: str) -> Callable[[], object]:
        from hexclaw_mcp.upgrades import watches

        return watches.conversion(self._home, self._sandbox, job_id)

    def _postpone(self, job_id: str, why: str) -> None:
        self._postponed.add(job_id)
        log.warning("Job %s keeps its script for now. %s", job_id, why)


def carry_state(home: Home, job_id: str, script: str) -> None:
    """Before `script` takes over a job: a recipe's script and a watch keep the same value under different keys."""
    job = jobs.find(home.db, job_id)
    current = jobs.version(home.db, job).script if job.version else script
    if (_RECIPES_HELPER in current) != (_RECIPES_HELPER in script):
        from hexclaw_mcp.upgrades import watches

        watches.carry_state(home, job_id, current, script)
