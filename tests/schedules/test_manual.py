import re
from pathlib import Path

import pytest

from hexclaw_mcp.core.errors import NeedsInfo
from hexclaw_mcp.core.language import language_of
from hexclaw_mcp.sentences.schedules import find, read
from tests.schedules.moments import NOW, ZONE

MANUAL = (Path(__file__).parents[2] / "docs" / "schedules.md").read_text(encoding="utf-8")
UNDERSTOOD, ASKED = (
    re.findall(r"^\| `(.+?)` \| (.+) \|$", half, re.MULTILINE) for half in MANUAL.split("## What is asked about")
)


@pytest.mark.parametrize(("text", "words"), UNDERSTOOD)
def test_examples_run_as_the_manual_says(text, words):
    assert read(text, ZONE, NOW).describe(language_of(words)) == words


@pytest.mark.parametrize("text", [text for text, _ in ASKED])
@pytest.mark.parametrize("attempt", [read, find])
def test_unclear_examples_are_asked_about_in_their_language(attempt, text):
    with pytest.raises(NeedsInfo) as asked:
        attempt(text, ZONE, NOW)
    assert str(asked.value).isascii() == text.isascii()
