"""Repair by rule: find what the script used to read in the changed page, and change just the literals that name it."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.memory import Memory
from hexclaw_mcp.core.outcomes import Exchange

if TYPE_CHECKING:  # Workers import this package, and need neither.
    from hexclaw_mcp.repair.case import Case
    from hexclaw_mcp.sandbox import Sandbox

_MOST_ROUNDS = 12


def mend(case: "Case", sandbox: "Sandbox") -> str | None:
    """The script with its broken literals changed, if each has one replacement that is clearly right."""
    if not case.before or _down(case.after) - _down(case.before):
        return None
    with suppress(Refusal):
        # A first trial takes some items as new, and so reaches the lines that read them.
        return _mended(replace(case, request=replace(case.request, mode="trial")), sandbox)
    return None


def _down(recording: tuple[Exchange, ...]) -> set[str]:
    return {exchange.url for exchange in recording if not 200 <= exchange.status < 300}


def _mended(case: "Case", sandbox: "Sandbox") -> str | None:
    from hexclaw_mcp.repair.rules.markers import renamed
    from hexclaw_mcp.repair.rules.probes import probed
    from hexclaw_mcp.repair.rules.rounds import Mending, advance
    from hexclaw_mcp.repair.rules.source import edited

    progress = Mending(sandbox.call(renamed, case.script, case.before, case.after))
    probes = sandbox.call(probed, case.script)
    before = case.replay(sandbox, edited(case.script, probes), case.before, Memory())
    for _ in range(_MOST_ROUNDS):
        after = case.replay(sandbox, edited(case.script, probes + progress.edits), case.after, Memory())
        further = sandbox.call(advance, case.script, before, after, progress)
        if further is None:
            return None
        if further == progress:
            return edited(case.script, progress.edits) if progress.edits else None
        progress = further
    return None
