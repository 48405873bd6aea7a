"""Ask the model for a script, and correct it until it is proved."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from hexclaw_mcp.compiler.model import Model, text_of
from hexclaw_mcp.compiler.progress import Progress
from hexclaw_mcp.compiler.proof import SiteDown
from hexclaw_mcp.compiler.submissions import Submission, read_submission
from hexclaw_mcp.core.errors import ScriptError
from hexclaw_mcp.core.prompts import as_data, prompt

if TYPE_CHECKING:
    from anthropic.types import MessageParam

Proved = TypeVar("Proved")
CORRECTIONS = 3


def write(model: Model, task: str, prove: Callable[[Submission], Proved], progress: Progress) -> Proved:
    """`prove` raises ScriptError, which goes back to the model word for word."""
    system = prompt("compile", guide=prompt("guide"), watch=prompt("watch"))
    messages: list[MessageParam] = [{"role": "user", "content": task}]
    progress("calling_llm", f"asking {model.name} for a script")
    for correction in range(1, CORRECTIONS + 2):
        text = text_of(model.reply(system, messages))
        if answer := read_submission(text):
            if answer.salvaged:
                progress("validating", "correction: salvaged the script from an answer that was not pure JSON")
            try:
                return prove(answer)
            except SiteDown:
                raise
            except ScriptError as error:
                fault, request = str(error), prompt("fix_script", error=as_data(str(error)))
        else:
            fault, request = "the answer held no script", prompt("fix_json")
        if correction <= CORRECTIONS:
            progress("calling_llm", f"correction {correction} of {CORRECTIONS}: {fault[:120]}")
            messages.append({"role": "assistant", "content": text.strip() or "(nothing)"})
            messages.append({"role": "user", "content": request})
    raise ScriptError(
        f"The model wrote no working script in {CORRECTIONS + 1} tries. Pass one as `script`, or set another model. "
        f"Its last fault: {fault}"
    )
