"""The memories that bear on a wake-up."""

from hexclaw_mcp import kb
from hexclaw_mcp.agent.persona.relevance import subject_of, words_in
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.job import Spec
from hexclaw_mcp.core.strings import one_line
from hexclaw_mcp.store.memories import TAG

RECALLED_CHARS = 4000
WHOLE_CHARS = 1000
CONTEXT_CHARS = 2000
CANDIDATES = 30


def recall(home: Home, spec: Spec, context: str) -> list[str]:
    """Best first: those that share a word with the request, or two with what the script found."""
    questions = f"{spec.name}\n{spec.prompt}", context[:CONTEXT_CHARS]
    hits = (hit for asked in questions if asked.strip() for hit in kb.search(home, asked, tags=[TAG], limit=CANDIDATES))
    request, found = map(subject_of, questions)
    scores = {}
    for memory in (_text_of(home, hit) for hit in hits):
        subject = subject_of(memory)
        scores[memory] = (words_in(subject & request), words_in(subject & found) // 2)
    recalled, room = [], RECALLED_CHARS
    for memory in sorted(scores, key=scores.__getitem__, reverse=True):
        if any(scores[memory]) and len(memory) <= room:
            recalled.append(memory)
            room -= len(memory)
    return recalled


def _text_of(home: Home, hit: kb.Hit) -> str:
    """Of a long memory, the passage that matched."""
    page = kb.read(home, hit.id)
    text = one_line(page.content) if page.total_chars <= WHOLE_CHARS else hit.snippet
    return text if text.startswith(hit.title) else f"{hit.title}: {text}"
