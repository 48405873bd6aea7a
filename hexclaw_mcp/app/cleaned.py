"""A request with its saved prompt filled in, and its keys and webhook URLs taken out."""

import re
from dataclasses import dataclass

from hexclaw_mcp import delivery, library, limits
from hexclaw_mcp.app.request import Request
from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.home import Home
from hexclaw_mcp.outcomes import Secret
from hexclaw_mcp.secret_names import SECRET_MARK, mark_of

_STRING = re.compile(r"""#.*|(?P<prefix>\b[rf])?(?P<quote>"{3}|'{3}|["'])(?:\\.|[^\\])*?(?P=quote)""")


@dataclass(frozen=True)
class Cleaned:
    """A request with every pasted key and webhook URL lifted out of it."""

    request: Request
    lifted: tuple[delivery.Lifted, ...]

    @property
    def secrets(self) -> tuple[Secret, ...]:
        return tuple(secret for lifted in self.lifted for secret in lifted.secrets)


def clean(home: Home, request: Request) -> Cleaned:
    sentence = _within_limit(library.expand(home, _within_limit(request.prompt or "")))
    if len((request.script or "").encode(errors="replace")) > limits.SCRIPT_BYTES:
        raise Refusal(f"The script is over the size limit of {limits.SCRIPT_BYTES // limits.KIB} KiB. Shorten it.")
    prompt = delivery.lift(home, sentence.strip())
    script_text = request.script or ""
    for secret in prompt.secrets:
        script_text = script_text.replace(secret.value, mark_of(secret.name))
    script = delivery.lift(home, script_text)
    if script.targets:
        raise Refusal(
            "The script holds a chat service's webhook URL. Put that URL in `prompt`, where it becomes a target "
            "with retries, and have the script only emit its result."
        )
    cleaned = {
        "prompt": prompt.text or None,
        "name": request.name and delivery.lift(home, request.name).text,
        "script": _with_secret_calls(script.text) if script_text.strip() else None,
    }
    return Cleaned(request.model_copy(update=cleaned), (prompt, script))


def _within_limit(prompt: str) -> str:
    if len(prompt) > limits.PROMPT_CHARS:
        raise Refusal(f"The prompt is over the limit of {limits.PROMPT_CHARS:,} characters. Shorten it.")
    return prompt


def _with_secret_calls(script: str) -> str:
    def rewrite(string: re.Match[str]) -> str:
        if not string["quote"] or not SECRET_MARK.search(string[0]):
            return string[0]
        quote, prefix = string["quote"], string["prefix"] or ""
        joined = SECRET_MARK.sub(rf'{quote} + secret("\1") + {prefix}{quote}', string[0])
        return f"({joined.removesuffix(f' + {prefix}{quote * 2}')})"

    return _STRING.sub(rewrite, script) if SECRET_MARK.search(script) else script
