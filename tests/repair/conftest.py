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


@pytest.fixture
def offer(chat):
    """Gives the reason for a refusal, or None if the script was accepted."""

    def finish(candidate):
        answer = {"wake_id": chat.wake_agent_claim()["wake_up"]["id"], "status": "success", "script": candidate}
        raw, _ = chat.raw("wake_agent_finish", answer)
        return raw.content[0].text if raw.is_error else None

    return finish
