"""New documents of a Yuque knowledge base."""

from hexclaw_mcp.compiler.looks import Pages
from hexclaw_mcp.compiler.recipes import services
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.services import BOOK, CLOUDS, cloud_of
from hexclaw_mcp.watch import Watch


def write(sentence: Sentence, _: Pages) -> Watch | None:
    sentence = services.with_scheme(sentence, CLOUDS["yuque"])
    if len(sentence.urls) != 1 or not BOOK.fullmatch(sentence.urls[0]):
        return None
    is_named = sentence.take(r"\byuque\b|语雀") or cloud_of(sentence.urls[0]) == "yuque"
    return services.documents(sentence, "yuque") if is_named else None
