"""The sources of a job across an edit: one is added to those that it has, and none goes unnoticed."""

import re

from hexclaw_mcp.core.job import Spec
from hexclaw_mcp.core.urls import urls_in
from hexclaw_mcp.core.watch import Watch

# One address may stand for several sources, and a mailbox has none.
_CONNECTOR = re.compile(r"""\b(?:github|mail)_new\(\s*["']([^"']+)["'],\s*["']([^"']+)["']""")
_NOT_READ = re.compile(r"""^\s*#.*|\bhttp_post\(\s*["'][^"']+""", re.MULTILINE)
_ALSO = re.compile(
    r"^\W*(?:and|plus)\b|\b(?:also|too|as well|in addition|additionally|add|include)\b"
    r"|另外|同时|此外|[再还也]|[增添追]加|加上",
    re.IGNORECASE | re.ASCII,
)
_INSTEAD = re.compile(r"\b(?:instead|replace|rather)\b|[改换][成为到]|替换", re.IGNORECASE | re.ASCII)


def sources_of(spec: Spec, script: str) -> list[str]:
    if spec.watch:
        return list(spec.watch.urls)
    if spec.mode == "agent":
        return urls_in(spec.prompt)
    connectors = [f"{place} ({part})" for place, part in _CONNECTOR.findall(script)]
    code = _NOT_READ.sub("", _CONNECTOR.sub("", script))
    return list(dict.fromkeys([*connectors, *urls_in(code)]))


def addition(old: str, new: str) -> str | None:
    """A request such as "also watch URL" without its "also". None if it is a whole request."""
    had, urls = urls_in(old), urls_in(new)
    if not had or not urls or set(had) & set(urls):
        return None
    pieces = re.split(f"({'|'.join(map(re.escape, sorted(urls, key=len, reverse=True)))})", new)
    if not any(map(_ALSO.search, pieces[::2])) or any(map(_INSTEAD.search, pieces[::2])):
        return None
    pieces[::2] = [_ALSO.sub("", words) for words in pieces[::2]]
    return "".join(pieces).strip(" ,，")


def is_bare(added: str) -> bool:
    """Whether an addition names its sources, and nothing that the job might not do."""
    for url in urls_in(added):
        added = added.replace(url, "")
    return bool(re.fullmatch(r"(?i)\W*(?:watch|follow|monitor|关注|监控|盯着?)?[\W和]*", added))


def is_covered(asked: Watch | None, watch: Watch | None) -> bool:
    """Whether a watch already does, for its own sources, all that another asks for."""
    own = ("urls", "found", "selector")
    wanted = {key: value for key, value in asked.as_data().items() if key not in own} if asked else None
    return bool(watch and wanted and all(watch.as_data().get(key) == value for key, value in wanted.items()))


def with_urls(prompt: str, urls: list[str]) -> str:
    """The request with more URLs after its last one."""
    if not (had := urls_in(prompt)):
        return prompt
    before, last, after = prompt.rpartition(had[-1])
    return f"{before}{', '.join([last, *urls])}{after}"
