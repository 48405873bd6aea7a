"""Scripts written by rule. A recipe accounts for the whole sentence, or does not apply."""

from collections.abc import Callable

from hexclaw_mcp.compiler.recipes import change, entries, feishu, github, mail, reminder, threshold, uptime, word, yuque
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
    entries.write,
    word.write,
    change.write,
)
_LONGEST_TASK = 2000


def recognise(task: str, spec: Spec, pages: Pages) -> Script | None:
    if len(task) > _LONGEST_TASK:
        return None
    try:
        return next(filter(None, (write(Sentence(task, spec), pages) for write in RECIPES)), None)
    except NeedsInfo:
        raise
    except Refusal:  # A page too deep or too slow to read.
        return None
