"""An answer that the model did not finish is never taken for a whole one, nor paid for again and again."""

import json
from typing import get_args

import pytest
from anthropic.types import StopReason

from harness.model_server import Stopped, calls, fails, says, writes
from harness.scripts import HELLO

HOUR = 3600
UNFINISHED = sorted({*get_args(StopReason), "a_later_reason"} - {"end_turn", "stop_sequence", "tool_use", "pause_turn"})
REQUEST = "Every hour, work out the odds"


@pytest.mark.parametrize("reason", UNFINISHED)
def test_an_unfinished_answer_is_not_delivered_and_its_tools_are_not_run(world, chat, model, reason):
    model.will(Stopped(reason, says("The first half") + calls("ingest_kb", title="Half", content="Half")))
    job = chat.start(prompt="Summarize my day")
    world.wait(HOUR)
    assert reason in chat.runs(job)[0]["error"]
    assert chat.inbox("result") == chat.search_kb()["results"] == []


@pytest.mark.parametrize("reason", UNFINISHED)
def test_an_unfinished_script_is_not_asked_for_again_in_the_same_way(chat, model, reason):
    model.will(Stopped(reason, writes(HELLO)))
    assert reason in chat.refusal("create_job", prompt=REQUEST)
    assert len(model.requests) == (2 if reason == "max_tokens" else 1)


def test_a_model_that_thinks_at_length_is_given_more_room_and_keeps_it(chat, model):
    scripts = iter(["emit(nonsense)", HELLO])
    thinking = Stopped("max_tokens", [{"type": "thinking", "thinking": "Hm", "signature": "s"}])
    model.will(lambda request: writes(next(scripts)) if request.json()["max_tokens"] > 20_000 else thinking)
    assert chat.create_job(prompt=REQUEST)["job"]["tokens"] == 3 * 150


def test_a_server_that_has_no_more_room_is_reported_as_cutting_the_answer(chat, model):
    model.will(Stopped("max_tokens", says('{"script": "em')), fails(400, "max_tokens is too large"))
    assert "cut off" in chat.refusal("create_job", prompt=REQUEST)


@pytest.mark.parametrize("last", ["end_turn", "stop_sequence", None])
def test_a_paused_turn_is_continued_and_delivered_whole(world, chat, model, last):
    model.will(Stopped("pause_turn", says("First half, ")), Stopped(last, says("second half.")))
    chat.start(prompt="Summarize my day")
    world.wait(HOUR)
    assert [message["content"] for message in chat.inbox()] == ["First half, second half."]
    assert "First half" in json.dumps(model.requests[1]["messages"][-1])


def test_a_turn_that_pauses_for_ever_is_given_up(chat, model):
    model.will(Stopped("pause_turn", says("More")))
    assert "pause_turn" in chat.refusal("create_job", prompt=REQUEST)
    assert len(model.requests) <= 4
