import json
from dataclasses import replace

import pytest

from hexclaw_mcp.core.outcomes import RunRequest, Secret
from tests.recipes.conftest import start, told  # noqa: F401


@pytest.fixture
def watch(sandbox, clock):
    """A connector called run after run, keeping what a job keeps."""

    class Watch:
        def __init__(self, call, **secrets):
            script = f'emit({{"status": "success", "data": json_encode({call})}})'
            hosts = sandbox.validate(script).hosts
            stored = tuple(Secret(name, value, hosts) for name, value in secrets.items())
            self.request = RunRequest(script, clock(), hosts=hosts, secrets=stored)

        def run(self, **options):
            outcome = sandbox.run(replace(self.request, now=clock(), **options))
            if outcome.status == "success":
                memory = self.request.memory.after(outcome.memory)
                self.request = replace(self.request, memory=memory, previous=tuple(outcome.recording))
            return outcome

        def items(self, **options):
            outcome = self.run(**options)
            assert outcome.status == "success", outcome.error
            return json.loads(outcome.content)

        def titles(self, **options):
            return [item["title"] for item in self.items(**options)]

        def drain(self):
            """The titles of each run, until one finds nothing."""
            return list(iter(self.titles, []))

    return Watch
