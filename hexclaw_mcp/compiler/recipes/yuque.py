"""New documents of a Yuque knowledge base."""

import re

from hexclaw_mcp.compiler.recipes import services
from hexclaw_mcp.compiler.recipes.looking import Pages
from hexclaw_mcp.compiler.recipes.scripts import Script
from hexclaw_mcp.compiler.recipes.sentence import Sentence

_BOOK = re.compile(r"https?://(?:(?P<cloud>(?:[\w-]+\.)?yuque\.com)|[^/]+)/[\w.-]+/[\w.-]+/?(?:[?#].*)?", re.IGNORECASE)


def write(sentence: Sentence, _: Pages) -> Script | None:
    sentence = services.with_scheme(sentence, r"yuque\.com")
    book = _BOOK.fullmatch(sentence.urls[0]) if len(sentence.urls) == 1 else None
    if not book or not (sentence.take(r"\byuque\b|语雀") or book["cloud"]):
        return None
    return services.documents(sentence, "Yuque", "yuque_new", ["YUQUE_TOKEN"])
