import pytest

from tests.repair.redesign import HOUR, RECHECKS, page, redesigned, script


@pytest.fixture
def watch(chat, site):
    """A job that has seen stories 1 to 3, and is next due in an hour."""

    def start(schedule="0 9 * * *", prompt="Watch the page", **changes):
        site["/news"] = page(3, 2, 1)
        return chat.start(script(site, **changes), schedule, prompt)

    return start


@pytest.fixture
def redesign(world, site):
    """Story 4 comes with a redesign; the job fails, and checks again twice."""

    def happen(body=None):
        site["/news"] = body or redesigned(4, 3, 2, 1)
        world.wait(HOUR + RECHECKS)

    return happen
