"""confirm_job asks the person, under both generations of the protocol."""

from functools import partial

import anyio
import pytest
from mcp.types import ElicitResult

from harness.processes import eventually
from harness.scripts import HELLO, news, watcher


@pytest.fixture(params=["legacy", "auto"])
def confirm(request, world):
    """Confirms through a host whose person answers `person(question)`."""

    def confirm(job, person):
        async def ask(_, question):
            return await anyio.to_thread.run_sync(person, question.message, abandon_on_cancel=True)

        with world.connect(mode=request.param, elicitation_callback=ask) as chat:
            assert (chat.client.protocol_version >= "2026") == (request.param == "auto")
            return chat.raw("confirm_job", {"job": job})[0]

    return confirm


@pytest.fixture
def draft(chat):
    return chat.create_job(prompt="Greet me hourly", script=HELLO)["job"]["id"]


def decisions(chat, job):
    return [f"{entry['decision']} {entry['detail']}" for entry in chat.inspect_job(job=job)["decisions"]]


def saying(action, content=None, heard=None):
    def person(question):
        if heard is not None:
            heard.append(question)
        return ElicitResult(action=action, content=content)

    return person


def test_the_question_says_what_would_be_allowed_and_is_asked_once(confirm, chat, site):
    site["/"] = news(1)
    job, heard = chat.create_job(prompt="Watch hourly", script=watcher(site.url()))["job"]["id"], []
    for _ in range(2):
        assert confirm(job, saying("accept", {"confirm": True}, heard)).structured_content["status"] == "active"
    [question] = heard
    assert f"reach {site.host}" in question
    assert "local network" in question


@pytest.mark.parametrize(
    ("person", "logged"),
    [
        (saying("decline"), "declined"),
        (saying("cancel"), "cancelled"),
        (saying("accept", {"confirm": False}), "declined"),
    ],
)
def test_anything_but_yes_leaves_a_draft_and_is_logged(confirm, chat, draft, person, logged):
    result = confirm(draft, person)
    assert result.structured_content["status"] == chat.job(draft)["status"] == "draft"
    assert "It stays a draft" in result.content[0].text
    assert decisions(chat, draft) == [f"declined {logged}: send to chat; send to kb"]


def test_a_host_that_cancels_the_question_is_told_how_else_to_confirm(confirm, draft):
    assert f"`hexclaw-mcp confirm {draft}`" in confirm(draft, saying("cancel")).content[0].text
    assert "hexclaw-mcp" not in confirm(draft, saying("decline")).content[0].text


def test_silence_leaves_a_draft_and_is_logged(world, confirm, chat, draft):
    def away(_):
        eventually(partial(decisions, chat, draft))
        return ElicitResult(action="cancel")

    world.app.patience_s = 0.2
    assert confirm(draft, away).structured_content["status"] == "draft"
    assert decisions(chat, draft)[-1].startswith("declined unanswered")


def test_a_yes_does_not_cover_what_changed_while_the_question_was_open(confirm, chat, draft):
    replies = iter(["accept", "decline"])

    def person(_):
        chat.update_job(job=draft, script=HELLO.replace("hello", "bye"))
        return ElicitResult(action=next(replies), content={"confirm": True})

    confirm(draft, person)
    assert chat.job(draft)["status"] == "draft"


def test_a_declined_update_leaves_the_old_job_running(confirm, chat):
    job, heard = chat.start(HELLO), []
    chat.update_job(job=job, hosts=["example.com"])
    confirm(job, saying("decline", heard=heard))
    assert "reach example.com" in heard[0]
    assert "send to" not in heard[0]
    assert (chat.job(job)["status"], chat.job(job)["hosts"]) == ("active", [])
