"""Hand a run's result to the job's targets and followers, inside the run's transaction."""

from dataclasses import replace
from functools import partial

from hexclaw_mcp import delivery, kb, keys
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.job import Job, Spec
from hexclaw_mcp.core.outcomes import Document, Outcome
from hexclaw_mcp.core.strings import paragraphs
from hexclaw_mcp.jobs import graph


def with_presentable_items(spec: Spec, outcome: Outcome) -> Outcome:
    """The outcome with no key or placeholder in its items and points."""
    clean = partial(_presentable, spec)
    items, points = [it.rewritten(clean) for it in outcome.items], [it.rewritten(clean) for it in outcome.points]
    return replace(outcome, items=items, points=points)


def keep(home: Home, job: Job, run_id: int, document: Document, *, supersede: bool) -> None:
    kb.add(
        home,
        _presentable(job.spec, document.title),
        _presentable(job.spec, document.content),
        source=_presentable(job.spec, document.source),
        job_id=job.id,
        job_name=job.name,
        run_id=run_id,
        supersede=supersede,
    )


def publish(home: Home, job: Job, run_id: int, title: str, content: str, source: str = "", remark: str = "") -> None:
    """The remark is for people: it is no part of what is stored, or of what followers get."""
    title, content, targets = (
        _presentable(job.spec, title or job.name),
        _presentable(job.spec, content),
        job.spec.deliver,
    )
    if "kb" in targets:
        keep(home, job, run_id, Document(title, content, source), supersede=False)
    message = delivery.Message(job.id, job.name, "result", title, paragraphs(content, remark), run_id)
    delivery.post(home, message, [target for target in targets if target != "kb"])
    graph.pass_on(home, job, run_id, title, content)


def _presentable(spec: Spec, text: str) -> str:
    return keys.presentable(text, spec.hosts if spec.secrets else ())
