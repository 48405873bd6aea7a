"""Hand a run's result to the job's targets and followers, inside the run's transaction."""

from hexclaw_mcp import delivery, kb, keys
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.job import Job
from hexclaw_mcp.core.outcomes import Document
from hexclaw_mcp.core.strings import paragraphs
from hexclaw_mcp.jobs import graph


def keep(home: Home, job: Job, run_id: int, document: Document, *, supersede: bool) -> None:
    kb.add(
        home,
        _presentable(job, document.title),
        _presentable(job, document.content),
        source=_presentable(job, document.source),
        job_id=job.id,
        job_name=job.name,
        run_id=run_id,
        supersede=supersede,
    )


def publish(home: Home, job: Job, run_id: int, title: str, content: str, source: str = "", remark: str = "") -> None:
    """The remark is for people: it is no part of what is stored, or of what followers get."""
    title, content, targets = _presentable(job, title or job.name), _presentable(job, content), job.spec.deliver
    if "kb" in targets:
        keep(home, job, run_id, Document(title, content, source), supersede=False)
    message = delivery.Message(job.id, job.name, "result", title, paragraphs(content, remark), run_id)
    delivery.post(home, message, [target for target in targets if target != "kb"])
    graph.pass_on(home, job, run_id, title, content)


def _presentable(job: Job, text: str) -> str:
    return keys.presentable(text, job.spec.hosts if job.spec.secrets else ())
