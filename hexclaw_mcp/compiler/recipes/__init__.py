"""Scripts written by rule. A recipe accounts for the whole sentence, or does not apply."""

from collections.abc import Callable

from hexclaw_mcp.compiler.recipes import (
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
from hexclaw_mcp.compiler.recipes.asides import without_asides
from hexclaw_mcp.compiler.recipes.looking import Pages
from hexclaw_mcp.compiler.recipes.scripts import Script
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.errors import NeedsInfo, Refusal
from hexclaw_mcp.models import Spec

RECIPES: tuple[Callable[[Sentence, Pages], Script | None], ...] = (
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


def recognise(task: str, spec: Spec, pages: Pages) -> Script | None:
    if len(task) > _LONGEST_TASK:
        return None
    readings = dict.fromkeys([task, without_asides(task)])
    scripts = (write(Sentence(text, spec, text != task), pages) for text in readings for write in RECIPES)
    try:
        return next(filter(None, scripts), None)
    except NeedsInfo:
        raise
    except Refusal:  # A page too deep or too slow to read.
        return None
