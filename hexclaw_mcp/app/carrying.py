"""What an edited script must take for already seen, so that a new key or a new page brings no flood."""

from dataclasses import replace

from hexclaw_mcp.compiler.proving import Proof, Prover
from hexclaw_mcp.models import Job
from hexclaw_mcp.outcomes import Memory
from hexclaw_mcp.sandbox import seen_in
from hexclaw_mcp.store import jobs, recordings
from hexclaw_mcp.urls import urls_in


def old_news(prover: Prover, job: Job, proof: Proof) -> Memory:
    """What was published since the last good run is not in it, and is still delivered."""
    db = prover.home.db
    old_pages, new_pages = set(urls_in(jobs.version(db, job).script)), set(urls_in(proof.script))
    if new_pages and not new_pages & old_pages:
        return seen_in(proof.trial.memory)
    if not (seen_in(proof.trial.memory) and (recording := recordings.load(db, job.good_run))):
        return {}
    request = replace(prover.request(proof.script, proof.spec), replay=recording)
    return seen_in(prover.run(request, proof.spec).memory)
