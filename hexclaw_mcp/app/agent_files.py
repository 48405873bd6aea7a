"""The persona, saved prompts and skills, as tools and the page show them."""

from collections.abc import Sequence

from hexclaw_mcp import kb
from hexclaw_mcp.agent import persona
from hexclaw_mcp.agent.persona import Kind
from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.views import View
from hexclaw_mcp.core.errors import Refusal

BESIDE_DOCUMENTS = 3
_ATTACHABLE: tuple[Kind, ...] = ("skill", "prompt")


class EntryView(View):
    kind: Kind
    name: str
    description: str
    arguments: list[str]
    fault: str


class OpenEntry(EntryView):
    path: str
    text: str
    revision: str


def search(app: App, query: str, tags: Sequence[str], limit: int, *, only_documents: bool) -> list[EntryView]:
    """The tag `skill` or `prompt` asks for that kind. A plain question gets the best few of both."""
    if only_documents or app.wake_id:
        return []
    if kinds := [kind for kind in _ATTACHABLE if kind in kb.plain_tags(tags)]:
        found = persona.search(app.home, query, kinds)[:limit]
    else:
        found = persona.search(app.home, query, _ATTACHABLE)[:BESIDE_DOCUMENTS] if query.strip() and not tags else []
    return list(map(_view, found))


def listed(app: App, kind: Kind, query: str) -> list[EntryView]:
    """With no query, also those that cannot be used, so that their faults are seen."""
    found = persona.search(app.home, query, [kind]) if query.strip() else persona.entries(app.home, kind)
    return list(map(_view, found))


def opened(app: App, kind: Kind, name: str) -> OpenEntry:
    if not (entry := persona.soul(app.home) if kind == "soul" else persona.find(app.home, kind, name)):
        raise Refusal(f"There is no {kind} {name!r}. It may have been deleted.")
    return OpenEntry(**dict(_view(entry)), path=str(entry.path), text=entry.text, revision=entry.revision)


def _view(entry: persona.Entry) -> EntryView:
    arguments = [argument.name for argument in entry.arguments]
    return EntryView(
        kind=entry.kind, name=entry.name, description=entry.description, arguments=arguments, fault=entry.fault
    )
