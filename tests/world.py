"""The whole product in one process: a real MCP client, server, runner, sandbox and database, on a test's clock."""

import os
import threading
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client

from hexclaw_mcp import __version__
from hexclaw_mcp.app import App
from hexclaw_mcp.home import SteadyHome
from hexclaw_mcp.runner.control import Presence
from hexclaw_mcp.runner.loop import Runner
from hexclaw_mcp.server import build_server


class Result(dict):
    """A tool's structured content, with its `text` and `progress` messages beside it."""


class Chat:
    """A synchronous MCP client: `chat.create_job(prompt=...)`."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def raw(self, tool, arguments):
        progress = []

        async def note(_step, _total, message):
            progress.append(message)

        return self.portal.call(lambda: self.client.call_tool(tool, arguments, progress_callback=note)), progress

    def call(self, tool, /, **arguments):
        raw, progress = self.raw(tool, arguments)
        assert not raw.is_error, raw.content[0].text
        result = Result(raw.structured_content)
        result.text, result.progress = raw.content[0].text, progress
        return result

    def refusal(self, tool, /, **arguments):
        raw, _ = self.raw(tool, arguments)
        assert raw.is_error, raw.content[0].text
        return raw.content[0].text

    def __getattr__(self, tool):
        return lambda **arguments: self.call(tool, **arguments)

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def start(self, script=None, schedule="@hourly", prompt="Watch the page", **options):
        """Create and confirm a job, and give its id."""
        draft = self.create_job(prompt=prompt, schedule=schedule, script=script, **options)
        assert draft["status"] == "draft", draft.text
        return self.confirm_job(job=draft["job"]["id"])["job"]["id"]

    def job(self, job):
        return self.inspect_job(job=job, limit=1)["job"]

    def runs(self, job):
        """Oldest first."""
        return self.inspect_job(job=job, limit=200)["runs"][::-1]

    def inbox(self, kind=None):
        messages = []
        while more := self.read_inbox(limit=100)["messages"]:
            messages += more
        return [message for message in messages if kind in (None, message["kind"])]


@contextmanager
def chat_with(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Chat(portal, client)


class SteppedRunner:
    """The real runner, stepped by the test instead of by its own process."""

    def __init__(self, home, sandbox):
        self.home, self.sandbox = home, sandbox
        self.bell, self.lock = threading.Event(), threading.RLock()
        self.hands_off, self.runner = False, None
        self.restart()

    def restart(self):
        """As after kill -9: whatever was under way is forgotten."""
        if self.runner:
            self.runner._courier.close()  # A dead runner's threads send nothing beside its successor's.
        self.runner = Runner(SteadyHome(self.home), self.sandbox, self.bell.set)

    def presence(self):
        return Presence(os.getpid(), self.home.now(), __version__, 0)

    def await_listener(self):
        pass

    def wake(self):
        if not self.hands_off:
            self.drain()

    def step(self):
        with self.lock:
            self.bell.clear()
            self.runner.step()

    def drain(self):
        """Do all that is due, and wait for it."""
        with self.lock:
            self.step()
            while self.runner.busy or self.bell.is_set() or (self.runner.next_due() or 1e99) <= self.home.now():
                assert not self.runner.busy or self.bell.wait(1800), "the runner is stuck"
                self.step()


class World:
    def __init__(self, home, clock, sandbox):
        self.home, self.clock = home, clock
        self.runner = SteppedRunner(home, sandbox)
        self.app = App(home, sandbox, self.runner)

    def connect(self, **options):
        return chat_with(build_server(self.app), **options)

    def configure(self, toml):
        self.home.config.write_text(toml, encoding="utf-8")

    def wait(self, seconds):
        """Let time pass with the machine awake."""
        end = self.clock() + seconds
        self.runner.drain()
        while (due := self.runner.runner.next_due()) and due <= end:
            self.clock.now = due
            self.runner.drain()
        self.sleep(end - self.clock())

    def sleep(self, seconds):
        """Let time pass with the machine asleep."""
        self.clock.advance(seconds)
        self.runner.drain()
