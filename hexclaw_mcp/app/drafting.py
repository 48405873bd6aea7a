"""From a request to a proved change, for a new job and an edited one alike. Nothing is stored until `save`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from hexclaw_mcp import delivery, library, limits
from hexclaw_mcp.app.answers import Answer
from hexclaw_mcp.app.carrying import old_news
from hexclaw_mcp.app.context import App
from hexclaw_mcp.app.planning import plan
from hexclaw_mcp.app.request import Request
from hexclaw_mcp.compiler.ladder import Compiled, NeedsScript, compile_request
from hexclaw_mcp.compiler.progress import Progress
from hexclaw_mcp.compiler.proving import Proof, Prover
from hexclaw_mcp.errors import NeedsInfo, Refusal
from hexclaw_mcp.home import Home
from hexclaw_mcp.models import Author, Change, Job, Source, Spec
from hexclaw_mcp.outcomes import Secret
from hexclaw_mcp.runner import graph
from hexclaw_mcp.secret_names import SECRET_MARK, mark_of
from hexclaw_mcp.store import jobs, recordings, runs
from hexclaw_mcp.urls import urls_in

_SOURCES: dict[Author, Source] = {"caller": "provided", "recipe": "recognized", "model": "ai"}
_STRING = re.compile(r"""#.*|(?P<prefix>\b[rf])?(?P<quote>"{3}|'{3}|["'])(?:\\.|[^\\])*?(?P=quote)""")


@dataclass(frozen=True)
class Cleaned:
    """A request with every pasted key and webhook URL lifted out of it."""

    request: Request
    lifted: tuple[delivery.Lifted, ...]

    @property
    def secrets(self) -> tuple[Secret, ...]:
        return tuple(secret for lifted in self.lifted for secret in lifted.secrets)


def clean(home: Home, request: Request) -> Cleaned:
    sentence = _within_limit(library.expand(home, _within_limit(request.prompt or "")))
    if len((request.script or "").encode(errors="replace")) > limits.SCRIPT_BYTES:
        raise Refusal(f"The script is over the size limit of {limits.SCRIPT_BYTES // limits.KIB} KiB. Shorten it.")
    prompt = delivery.lift(home, sentence.strip())
    script_text = request.script or ""
    for secret in prompt.secrets:
        script_text = script_text.replace(secret.value, mark_of(secret.name))
    script = delivery.lift(home, script_text)
    if script.targets:
        raise Refusal(
            "The script holds a chat service's webhook URL. Put that URL in `prompt`, where it becomes a target "
            "with retries, and have the script only emit its result."
        )
    cleaned = {
        "prompt": prompt.text or None,
        "name": request.name and delivery.lift(home, request.name).text,
        "script": _with_secret_calls(script.text) if script_text.strip() else None,
    }
    return Cleaned(request.model_copy(update=cleaned), (prompt, script))


def _within_limit(prompt: str) -> str:
    if len(prompt) > limits.PROMPT_CHARS:
        raise Refusal(f"The prompt is over the limit of {limits.PROMPT_CHARS:,} characters. Shorten it.")
    return prompt


def _with_secret_calls(script: str) -> str:
    def rewrite(string: re.Match[str]) -> str:
        if not string["quote"] or not SECRET_MARK.search(string[0]):
            return string[0]
        quote, prefix = string["quote"], string["prefix"] or ""
        joined = SECRET_MARK.sub(rf'{quote} + secret("\1") + {prefix}{quote}', string[0])
        return f"({joined.removesuffix(f' + {prefix}{quote * 2}')})"

    return _STRING.sub(rewrite, script) if SECRET_MARK.search(script) else script


@dataclass(frozen=True)
class Draft:
    cleaned: Cleaned
    spec: Spec
    compiled: Compiled | None = None
    """None if the script and its hosts stay as they are."""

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
    app: App, cleaned: Cleaned, progress: Progress, job: Job | None = None, base: Change | None = None
) -> Draft | NeedsScript:
    """An edit of `job` starts from `base`."""
    home, request, old = app.home, cleaned.request, base.spec if base else None
    progress("analyzing", "reading the request")
    if request.prompt or request.script:
        app.sandbox.warm()  # Its workers start while the sentence is read.
    planned = plan(home, request, old, cleaned.lifted[0].targets)
    if request.schedule:
        graph.check(home, job.id if job else None, planned.spec)
    prover = Prover.for_job(home, app.sandbox, planned.spec, job, cleaned.secrets)
    if request.script:
        compiled: Compiled | NeedsScript = Compiled(_prove(prover, request.script, progress), "caller")
    elif not (job and base) or _outdates_script(base.spec, planned.spec):
        compiled = compile_request(prover, planned.task, progress)
    elif planned.spec.extra_hosts != base.spec.extra_hosts:
        current = base.edition or jobs.version(home.db, job)
        proof = _prove(prover, current.script, progress)
        return Draft(cleaned, proof.spec, Compiled(proof, current.author))
    else:
        return Draft(cleaned, planned.spec)
    if isinstance(compiled, NeedsScript):
        return compiled
    if job and job.has_own_memory:
        compiled = replace(compiled, proof=compiled.proof.remembering(old_news(prover, job, compiled.proof)))
    spec = compiled.proof.spec.but(source=_SOURCES[compiled.author])
    if not job and request.catch_up is None and compiled.recipe and compiled.recipe.collects:
        spec = spec.but(catch_up=(spec.ticks.shortest_gap() or 0) >= limits.DAY)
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
