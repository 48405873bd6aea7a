"""Watches filled in by rule. A recipe accounts for the whole sentence, or does not apply."""

from collections.abc import Callable

from hexclaw_mcp.core.errors import NeedsInfo, Refusal
from hexclaw_mcp.core.job import Spec
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules import (
    change,
    entries,
    feishu,
    github,
    mail,
    price,
    reminder,
    threshold,
    uptime,
    word,
    yuque,
)
from hexclaw_mcp.sentences.rules.asides import without_asides
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.survey.looks import Pages

RECIPES: tuple[Callable[[Sentence, Pages], Watch | None], ...] = (
    github.write,
    yuque.write,
    feishu.write,
    mail.write,
    reminder.write,
    uptime.write,
    threshold.write,
    price.write,
    entries.write,
    word.write,
    change.write,
)
_LONGEST_TASK = 2000


def recognise(task: str, spec: Spec, pages: Pages) -> Watch | None:
    if len(task) > _LONGEST_TASK:
        return None
    readings = dict.fromkeys([task, without_asides(task)])
    watches = (write(Sentence(text, spec, text != task), pages) for text in readings for write in RECIPES)
    try:
        return next(filter(None, watches), None)
    except NeedsInfo:
        raise
    except Refusal:  # A page too deep or too slow to read.
        return None
