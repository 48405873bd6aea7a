"""What a wake-up carries beside its task: the persona, memories, prompts and skills, and the last result."""

from collections.abc import Iterator, Sequence
from string import Template

from hexclaw_mcp.agent import persona
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.job import Job
from hexclaw_mcp.core.prompts import as_data, sections
from hexclaw_mcp.core.strings import clip, lines
from hexclaw_mcp.core.zones import minute
from hexclaw_mcp.store import runs

LAST_RESULT_CHARS = 4000


def briefing(home: Home, job: Job, context: str, carried: Sequence[persona.Entry]) -> Iterator[str]:
    wording = sections("agent_briefing")

    def part(name: str, /, **values: object) -> str:
        return Template(wording[name]).substitute(values)

    if (soul := persona.soul(home)).body:
        yield part("soul", text=soul.body)
    if memories := persona.recall(home, job.spec, context):
        yield part("memories", text="\n".join(f"- {memory}" for memory in memories))
    for entry in carried:
        yield part(entry.kind, name=entry.name, folder=entry.folder, text=persona.guidance(entry))
    if missing := set(job.spec.attach) - {entry.reference for entry in carried}:
        yield part("missing", names=", ".join(sorted(missing)))
    if (run := runs.last_with_content(home.db, job.id)) and run.origin != "trial":
        shown = clip(lines(run.title, run.content).strip(), LAST_RESULT_CHARS)
        yield part("last result", time=minute(run.started_at, job.spec.timezone), text=as_data(shown))
