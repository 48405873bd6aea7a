"""New documents of a Yuque knowledge base."""

from hexclaw_mcp.core.services import BOOK, CLOUDS, cloud_of
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules import services
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.survey.looks import Pages


def write(sentence: Sentence, _: Pages) -> Watch | None:
    sentence = services.with_scheme(sentence, CLOUDS["yuque"])
    if len(sentence.urls) != 1 or not BOOK.fullmatch(sentence.urls[0]):
        return None
    is_named = sentence.take(r"\byuque\b|语雀") or cloud_of(sentence.urls[0]) == "yuque"
    return services.documents(sentence, "yuque") if is_named else None
