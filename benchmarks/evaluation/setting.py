"""A fresh product and site for one case."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hexclaw_mcp.home import Home
from tests.clock import Clock
from tests.site import Site
from tests.world import World


@contextmanager
def setting(sandbox):
    with TemporaryDirectory() as folder, Site() as site:
        clock = Clock()
        world = World(Home(Path(folder), clock), clock, sandbox)
        with world.connect() as chat:
            yield world, chat, site
