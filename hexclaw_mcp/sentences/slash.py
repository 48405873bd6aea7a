"""The `/cron` commands."""

import re
from dataclasses import dataclass

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.sentences import schedules
from hexclaw_mcp.sentences.masks import unquoted, verbatims

_USAGE = 'Use /cron add SCHEDULE "TASK", /cron list, or /cron pause|resume|remove|run JOB.'
_COMMAND = re.compile(r"\s*[/／]cron\b\s*(\w*)\s*(.*)", re.IGNORECASE | re.DOTALL)
_SCHEDULE = re.compile(
    r"(?:(?:[\d*][\d*,/-]*\s+){3}[\w*,/-]+\s+[\w*,/#-]+|\d+[a-z]{1,3}|@(?!every|after)\w+)(?=\s)", re.IGNORECASE
)


@dataclass(frozen=True)
class Add:
    task: str
    schedule: str | None
    """None if it is to be found in the task."""


@dataclass(frozen=True)
class Manage:
    verb: str
    job: str


def parse(prompt: str) -> Add | Manage | None:
    """None if the prompt is no slash command."""
    if not (command := _COMMAND.fullmatch(prompt)):
        return None
    verb, rest = command[1].lower(), command[2].strip()
    if verb == "add" and rest:
        return _add(rest)
    if verb == "list" or (verb in ("pause", "resume", "remove", "run") and rest):
        return Manage(verb, unquoted(rest))
    raise Refusal(f"{prompt.strip()[:80]!r} is not a whole command. {_USAGE}")


def _add(text: str) -> Add:
    quotations = [each for each in verbatims(text) if not each.is_url]
    if quotations and quotations[0].start == 0:
        schedule, task = quotations[0].text, text[quotations[0].end :]
        return Add(unquoted(task), schedule) if task.strip() else Add(schedule, None)
    if short := _SCHEDULE.match(text):
        return Add(unquoted(text[short.end() :]), short[0])
    for start in (each.start for each in quotations if text[each.start - 1] == " "):
        if (task := unquoted(text[start:])) != text[start:] and _reads_as_schedule(text[:start]):
            return Add(task, text[: start - 1])
    return Add(text, None)


def _reads_as_schedule(text: str) -> bool:
    """In `every day at 9am tell me when it says "x"`, the quotes are not the task."""
    try:
        return not schedules.find(text, "UTC", 0).rest
    except Refusal:
        return True
