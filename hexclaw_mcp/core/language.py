"""The two languages that the product reads and writes."""

import re
from typing import Literal

Language = Literal["en", "zh"]

_HAN = re.compile(r"[\u4e00-\u9fff]")
_QUOTED_OR_LINKED = re.compile(r"https?://[!-~]+|\"[^\"]*\"|“[^”]*”")


def language_of(sentence: str) -> Language:
    """The language that a request is written in, whatever it quotes."""
    own_words = _QUOTED_OR_LINKED.sub("", sentence)
    if not re.search(r"\w", own_words):
        own_words = sentence
    # A Chinese character carries about as much as half an English word.
    english_words = len(re.findall(r"[A-Za-z]{2,}", own_words))
    return "zh" if len(_HAN.findall(own_words)) > english_words else "en"
