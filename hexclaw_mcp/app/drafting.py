"""From a request to a proved change, for a new job and an edited one alike. Nothing is stored until `save`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from hexclaw_mcp.app.answers import Answer
from hexclaw_mcp.app.cleaned import Cleaned
from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.planning import plan
from hexclaw_mcp.compiler.ladder import Compiled, NeedsScript, compile_request
from hexclaw_mcp.compiler.progress import Progress
from hexclaw_mcp.compiler.proving import Proof, Prover
from hexclaw_mcp.errors import NeedsInfo
from hexclaw_mcp.home import Home
from hexclaw_mcp.models import Author, Change, Job, Source, Spec
from hexclaw_mcp.runner import graph
from hexclaw_mcp.sandbox import merged
from hexclaw_mcp.store import jobs, recordings, runs
from hexclaw_mcp.urls import urls_in

_SOURCES: dict[Author, Source] = {"caller": "provided", "recipe": "recognized", "model": "ai"}


@dataclass(frozen=True)
class Draft:
    cleaned: Cleaned
    spec: Spec
    compiled: Compiled | None = None
    """None if the script and its hosts stay as they are."""

    @property
    def recipe_words(self) -> set[str]:
        """What its recipe does, and with which filters. Feeds and other lists are read by one recipe."""
        recipe = self.compiled.recipe.recipe if self.compiled and self.compiled.recipe else ""
        return set(re.sub(r"(?:JSON )?list|feed", "entries", recipe).replace(",", " ").split())

    def save(self, home: Home, job_id: str, reason: str) -> tuple[Change, int | None]:
        """Store the trial, the tokens and what was lifted; give the change and the trial's id."""
        for lifted in self.cleaned.lifted:
            lifted.save(home)
        if not self.compiled:
            return Change(spec=self.spec), None
        proof, db = self.compiled.proof, home.db
        trial = runs.add(db, job_id, "trial", "success", home.now(), attempts=1)
        runs.record(db, trial, proof.trial)
        if proof.trial.wake_context and not proof.trial.content:
            runs.update(db, trial, content=proof.trial.wake_context)
        recordings.save(db, job_id, trial, proof.trial.recording)
        jobs.add_tokens(db, job_id, self.compiled.tokens)
        if recipe := self.compiled.recipe:
            reason += f" by recipe: {recipe.recipe}"
        edition = proof.edition(self.compiled.author, reason).model_copy(update={"trial_run": trial})
        return Change(spec=self.spec, edition=edition), trial


def draft(
    app: App,
    cleaned: Cleaned,
    progress: Progress,
    job: Job | None = None,
    base: Change | None = None,
    rewrite: bool = False,
) -> Draft | NeedsScript:
    """An edit of `job` starts from `base`. With `rewrite`, its script is written anew though the words are the same."""
    home, request, old = app.home, cleaned.request, base.spec if base else None
    progress("analyzing", "reading the request")
    if request.prompt or request.script:
        app.sandbox.warm()  # Its workers start while the sentence is read.
    planned = plan(home, request, old, cleaned.lifted[0].targets)
    if request.schedule:
        graph.check(home, job.id if job else None, planned.spec)
    prover = Prover.for_job(home, app.sandbox, planned.spec, job, cleaned.secrets)
    # The first sights of an update that waits stand, so what is published meanwhile is news.
    waiting = base.edition.memory if base and base.edition else {}
    prover = replace(prover, memory=merged(prover.memory, waiting))
    if request.script:
        compiled: Compiled | NeedsScript = Compiled(_prove(prover, request.script, progress), "caller")
    elif rewrite or not (job and base) or _outdates_script(base.spec, planned.spec):
        compiled = compile_request(prover, planned.task, progress)
    elif planned.spec.extra_hosts != base.spec.extra_hosts:
        current = base.edition or jobs.version(home.db, job)
        proof = _prove(prover, current.script, progress)
        return Draft(cleaned, proof.spec, Compiled(proof, current.author))
    else:
        return Draft(cleaned, planned.spec)
    if isinstance(compiled, NeedsScript):
        return compiled
    if waiting:
        compiled = replace(compiled, proof=replace(compiled.proof, memory=merged(waiting, compiled.proof.memory)))
    spec = compiled.proof.spec.but(source=_SOURCES[compiled.author])
    return Draft(cleaned, spec, compiled)


def _prove(prover: Prover, script: str, progress: Progress) -> Proof:
    progress("validating", "checking the script and trying it on the live page")
    return prover.prove(script)


def _outdates_script(old: Spec, new: Spec) -> bool:
    """A script that the caller wrote stays through a rewording, but not when the request names other pages."""
    if new.mode != old.mode or (new.mode == "agent" and new.extra_hosts != old.extra_hosts):
        return True
    if new.prompt == old.prompt or new.runtime == "python3":
        return False
    return old.source != "provided" or not set(urls_in(new.prompt)) <= set(urls_in(old.prompt))


def compile_patiently(
    app: App, key: object, work: Callable[[Progress], Answer | NeedsScript], progress: Progress
) -> Answer:
    try:
        answer = app.flights.join(key, work, app.patience_s, progress)
    except NeedsInfo as doubt:
        return Answer(status="needs_info", questions=doubt.questions)
    if isinstance(answer, NeedsScript):
        return Answer(status="needs_script", guide=answer.guide, pages=answer.pages)
    return answer or Answer(status="compiling")
