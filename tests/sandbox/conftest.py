import json
from textwrap import dedent

import pytest

from hexclaw_mcp.core.memory import Memory
from hexclaw_mcp.core.outcomes import RunRequest
from hexclaw_mcp.sandbox import Sandbox

NOW = 1799049600.0  # Monday 2027-01-04, 08:00 UTC


@pytest.fixture(scope="package")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def run(sandbox, site):
    """Run a script in which SITE stands for the site's URL."""

    def run(script, **options):
        script = dedent(script).strip().replace("SITE", site.url(""))
        return sandbox.run(RunRequest(script, **{"now": NOW, "hosts": (site.host,), **options}))

    return run


@pytest.fixture
def value(run):
    """The value of a Starlark expression."""

    def value(expression, **options):
        outcome = run(f'emit({{"status": "success", "data": json_encode({expression})}})', **options)
        assert outcome.status == "success", outcome.error
        return json.loads(outcome.content)

    return value


@pytest.fixture
def job(run):
    """A script run again and again, keeping what a job keeps."""

    class Job:
        def __init__(self, script):
            self.script, self.memory, self.previous, self.expected = script, Memory(), (), None

        def __call__(self, **options):
            kept = {"memory": self.memory, "previous": self.previous, "expected": self.expected or frozenset()}
            outcome = run(self.script, **kept, **options)
            if outcome.status == "success":
                self.memory, self.previous = self.memory.after(outcome.memory), tuple(outcome.recording)
                self.expected = outcome.found if self.expected is None else self.expected - outcome.empty
            return outcome

        def says(self, **options):
            outcome = self(**options)
            assert outcome.status == "success", outcome.error
            return outcome.content

    return Job
