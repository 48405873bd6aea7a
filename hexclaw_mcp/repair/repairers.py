"""Start the repairs that are due, beside the loop."""

from functools import partial

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.jobs.background import Background, Commit
from hexclaw_mcp.repair import repair_states
from hexclaw_mcp.sandbox import Sandbox
from hexclaw_mcp.store import repairs
from hexclaw_mcp.store.repairs import Repair

# One at a time, so that the token budget is overshot by little when many jobs break together.
_KEY = "repair"


class Repairers:
    def __init__(self, home: Home, sandbox: Sandbox, background: Background) -> None:
        self._home, self._sandbox, self._background = home, sandbox, background

    def step(self) -> None:
        home = self._home
        if _KEY in self._background.under_way:
            return
        for repair in repairs.running(home.db):
            if repair.confirmed or repair.charged_at is None:
                self._background.start(_KEY, partial(self._climb, repair), partial(repair_states.fail, home, repair))
                return
            # An earlier runner asked the model. Asking again would get round the allowance.
            with home.db.transaction():
                repair_states.fail(home, repair, repair_states.INTERRUPTED)

    def _climb(self, repair: Repair) -> Commit:
        from hexclaw_mcp.repair.mender import Mender

        return Mender(self._home, self._sandbox, repair).climb()
