"""Fill a saved prompt with its arguments, and expand a request of the form `/NAME argument=value`."""

import re
from collections.abc import Mapping

from hexclaw_mcp.agent.persona.entries import PLACEHOLDER, Entry, entries, find, key
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import NeedsInfo, Refusal

_CALL = re.compile(r"\s*[/／]([\w.-]+)(\s.*)?", re.DOTALL)
_ASSIGNMENT = re.compile(r"""(?<!\S)([\w-]+) ?[=＝] ?(?:"([^"]*)"|'(.*?)'(?!\w)|“([^”]*)”|「([^」]*)」)?""")


def fill(prompt: Entry, values: Mapping[str, str]) -> str:
    if not prompt.body:
        raise Refusal(f"The saved prompt {prompt.path} cannot be used. {prompt.fault or 'It is empty.'}")
    defaults = {key(argument.name): argument.default or "" for argument in prompt.arguments}
    if unknown := [name for name in values if key(name) not in defaults]:
        takes = ", ".join(argument.name for argument in prompt.arguments) or "none"
        raise NeedsInfo(f"/{prompt.name} has no argument {', '.join(unknown)}. It takes: {takes}.")
    given = {key(name): value.strip() for name, value in values.items() if value.strip()}
    if missing := [argument for argument in prompt.required if key(argument.name) not in given]:
        raise NeedsInfo(
            *(f"/{prompt.name} needs {name}=…{about and f' ({about})'}. What is it?" for name, about, _ in missing)
        )
    return PLACEHOLDER.sub(lambda place: (defaults | given)[key(place[1])], prompt.body)


def expand(home: Home, request: str) -> str:
    """Any other request stays as it is. Words that belong to no argument follow the prompt's text."""
    if not (call := _CALL.fullmatch(request)):
        return request
    if not (prompt := find(home, "prompt", call[1])):
        saved = ", ".join(f"/{entry.name}" for entry in entries(home, "prompt")[:30]) or "none"
        raise NeedsInfo(f"There is no saved prompt /{call[1][:80]}. Which is meant? Saved are: {saved}.")
    values, words = _assignments(call[2] or "")
    return f"{fill(prompt, values)} {words}".strip()


def _assignments(text: str) -> tuple[dict[str, str], str]:
    """A value without quotes runs up to the next argument, as in `city=New York days=3`."""
    found = list(_ASSIGNMENT.finditer(text))
    starts = [*(assignment.start() for assignment in found), len(text)]
    values, words = {}, text[: starts[0]].split()
    for assignment, end in zip(found, starts[1:], strict=True):
        after = text[assignment.end() : end]
        quoted = next((value for value in assignment.groups()[1:] if value is not None), None)
        values[assignment[1]] = after if quoted is None else quoted
        words += [] if quoted is None else after.split()
    return values, " ".join(words)
