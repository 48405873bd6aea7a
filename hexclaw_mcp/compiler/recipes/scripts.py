"""The pieces of Starlark that recipes share."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.compiler.survey import literal

_FETCH = """\
resp = http_get(URL)
    if resp["status"] != 200:
        return {"status": "error", "error": resp["error"] or "HTTP %d" % resp["status"]}"""
_DELIVER = 'return {"status": "success", "data": {"title": title, "content": content}}'
_WAKE = 'wake_agent(title + "\\n\\n" + content)\n    return {"status": "success"}'


@dataclass(frozen=True)
class Script:
    recipe: str
    """Its name, with what it took from the sentence."""
    text: str
    keeps_baseline: bool = False
    """Whether the state that its trial sets is where the first run starts."""
    connects: bool = False
    """Whether it calls a connector, whose failure no other script would avoid."""
    hosts: tuple[str, ...] = ()
    """What to ask for beside the hosts in its text, unless the request gives `hosts`."""


def quoted(text: str | int) -> str:
    """Starlark for text from a page, which must not name a secret as the person's own text may."""
    return json.dumps(text, ensure_ascii=False)


def render(template: str, sentence: Sentence, **pieces: str) -> str:
    """Fills in the pieces, `$fetch`, `$tell` and `$url`, and each message written as «English|中文»."""
    template = re.sub(r"«(.*?)\|(.*?)»", lambda message: f'"{sentence.say(message[1], message[2])}"', template)
    tell = _WAKE if sentence.gates else _DELIVER
    if sentence.collects and not sentence.gates and "kb" not in sentence.spec.deliver:
        tell = f"kb_ingest(title, content)\n    {tell}"
    shared = {"fetch": _FETCH, "tell": f"def tell(title, content):\n    {tell}"}
    return Template(template).substitute(shared | pieces, url=literal(next(iter(sentence.urls), "")))


def pattern_for(words: Sequence[str], ending: str = "") -> str:
    """Finds any of the words in any case. "AI" is not found in "said"."""

    def whole(word: str) -> str:
        escaped = r"\s+".join(map(re.escape, word.split()))
        before = "(?<![a-z])" if re.match("[A-Za-z]", word) else r"(?<!\d)" * word[0].isdigit()
        after = f"{ending}(?![a-z])" if re.search("[A-Za-z]$", word) else r"(?!\d)" * word[-1].isdigit()
        return before + escaped + after

    return "(?i)" + "|".join(map(whole, words))
