"""The URLs and quotations of a sentence. No word inside one is an instruction, to any reader in this package."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from hexclaw_mcp.core.language import QUOTATION
from hexclaw_mcp.core.urls import urls_in

URL, QUOTED = "\ue000", "\ue002"
"""What stands for each character of a URL, and of a quotation with its marks."""


class Verbatim(NamedTuple):
    start: int
    end: int
    text: str
    """Without quotation marks."""
    is_url: bool


@lru_cache(maxsize=16)
def verbatims(sentence: str) -> tuple[Verbatim, ...]:
    """In order. A URL in quotation marks is a URL, and one among quoted words is a part of them."""
    urls = sorted(urls_in(sentence), key=len, reverse=True)
    places = list(re.finditer("|".join(map(re.escape, urls)), sentence)) if urls else []
    found = [Verbatim(*place.span(), place[0], True) for place in places]
    for quotation in re.finditer(QUOTATION, _blanked(sentence, found)):
        start, end = quotation.span()
        if text := sentence[start + 1 : end - 1].strip():
            found = [each for each in found if not start < each.start < end]
            found.append(Verbatim(start, end, text, text in urls))
    return tuple(sorted(found))


def masked(sentence: str, shown: Callable[[str], object] = lambda _: False) -> str:
    """A text of the same length, so that a place in it is one in the sentence. `shown` picks quotations to leave."""
    return _blanked(sentence, [each for each in verbatims(sentence) if each.is_url or not shown(each.text)])


def unquoted(text: str) -> str:
    """Without the pair of quotation marks that it starts and ends with, if it does."""
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and re.fullmatch(QUOTATION, f"{text[0]} {text[-1]}") else text


def _blanked(sentence: str, found: list[Verbatim]) -> str:
    characters = list(sentence)
    for each in found:
        characters[each.start : each.end] = (URL if each.is_url else QUOTED) * (each.end - each.start)
    return "".join(characters)
