"""The sources of a job, so that an edit drops none unnoticed."""

import re

from hexclaw_mcp.core.job import Spec
from hexclaw_mcp.core.urls import urls_in
from hexclaw_mcp.core.watch import Watch

# One address may stand for several sources, and a mailbox has none.
_CONNECTOR = re.compile(r"""\b(?:github|mail)_new\(\s*["']([^"']+)["'],\s*["']([^"']+)["']""")
_NOT_READ = re.compile(r"""^\s*#.*|\bhttp_post\(\s*["'][^"']+""", re.MULTILINE)


def sources_of(spec: Spec, script: str) -> list[str]:
    if spec.watch:
        return list(spec.watch.urls)
    if spec.mode == "agent":
        return urls_in(spec.prompt)
    connectors = [f"{place} ({part})" for place, part in _CONNECTOR.findall(script)]
    code = _NOT_READ.sub("", _CONNECTOR.sub("", script))
    return list(dict.fromkeys([*connectors, *urls_in(code)]))


def is_covered(asked: Watch | None, watch: Watch | None) -> bool:
    """Whether a watch already does, for its own sources, all that another asks for."""
    own = ("urls", "found", "selector")
    wanted = {key: value for key, value in asked.as_data().items() if key not in own} if asked else None
    return bool(watch and wanted and all(watch.as_data().get(key) == value for key, value in wanted.items()))
