"""A broken job: the evidence that a repairer is shown, and the ruling that it may answer with."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hexclaw_mcp.core.job import Job
from hexclaw_mcp.core.memory import Memory
from hexclaw_mcp.core.outcomes import Exchange, Outcome, RunRequest
from hexclaw_mcp.core.prompts import prompt
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.repair.behaviour import Behaviour
from hexclaw_mcp.sandbox import Sandbox
from hexclaw_mcp.survey import sources

PAGES_OUTLINED = 2
OUTPUT_CHARS = 2000
_RULING = re.compile(r"^[ \t#]*PAGE_IS_EMPTY\b.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    job: Job
    script: str
    error: str
    request: RunRequest
    """The job's snapshot for a dry run."""
    before: tuple[Exchange, ...]
    """The last good recording."""
    before_at: float
    after: tuple[Exchange, ...]
    """The failed run's recording."""
    last_output: str
    before_trigger: object = None

    def working(self, sandbox: Sandbox) -> Behaviour:
        """The script as it behaved on the last good recording."""
        return Behaviour(sandbox, replace(self.request, now=self.before_at, replay=self.before))

    def replay(
        self, sandbox: Sandbox, script: str, recording: tuple[Exchange, ...], memory: Memory | None = None
    ) -> Outcome:
        """A traced run on a recording, at that recording's time. By default it has the job's own memory."""
        return sandbox.run(
            replace(
                self.request,
                script=script,
                now=self.before_at if recording is self.before else self.request.now,
                trigger=self.before_trigger if recording is self.before else self.request.trigger,
                memory=self.request.memory if memory is None else memory,
                expected=frozenset(),
                previous=(),
                replay=recording,
                trace=True,
            )
        )


def evidence_of(case: Case, sandbox: Sandbox) -> str:
    """All of it may hold a page's words, so whoever shows it fences it as data."""
    known = {exchange.digest for exchange in case.before}
    # A run stops at the page that broke it, or else goes on and the error names that page.
    suspects = sorted(case.after, key=lambda page: (page.url in case.error, page.digest not in known))
    now = suspects[-PAGES_OUTLINED:]
    then = [exchange for exchange in case.before if any(exchange.url == page.url for page in now)]
    last_output = case.last_output or _sample_output(case, sandbox)
    shown = f"The failed watch:\n{_as_json(watch, now)}\n\n" if (watch := case.job.spec.watch) else ""
    return shown + prompt(
        "repair_case",
        script=case.script,
        error=case.error,
        output=last_output[:OUTPUT_CHARS],
        then=_outlines(sandbox, then or case.before),
        now=_outlines(sandbox, now),
    )


def _as_json(watch: Watch, pages: Sequence[Exchange]) -> str:
    """Of many sources, only those whose pages are shown."""
    urls = [page.url for page in pages if page.url in watch.urls] or watch.urls[:PAGES_OUTLINED]
    found = {url: watch.found[url] for url in urls if url in watch.found}
    return json.dumps(watch.but(urls=tuple(urls), found=found).as_data(), ensure_ascii=False)


def _sample_output(case: Case, sandbox: Sandbox) -> str:
    """A watcher may never have spoken. This is what it would have said, had all been news."""
    news = case.working(sandbox).on_news
    return news.content or news.wake_context or ""


def _outlines(sandbox: Sandbox, recording: Sequence[Exchange]) -> str:
    pages = (sources.FetchedSource(exchange.url, exchange) for exchange in recording[:PAGES_OUTLINED])
    return "\n\n".join(str(sources.outline_of(sandbox, page)) for page in pages)


def read_ruling(answer: str, case: Case) -> tuple[str, bool]:
    """The script of an answer, and whether it rules that the page is empty. A bare ruling keeps the script."""
    script, rulings = _RULING.subn("", answer)
    return case.script if rulings and not script.strip() else script, bool(rulings)
