"""A broken job, with the evidence that a repairer works from."""

from dataclasses import dataclass, replace

from hexclaw_mcp.core.job import Job
from hexclaw_mcp.core.memory import Memory
from hexclaw_mcp.core.outcomes import Exchange, Outcome, RunRequest
from hexclaw_mcp.sandbox import Sandbox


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
