"""New documents of a Feishu folder or wiki, and edits of one document."""

from hexclaw_mcp.core.services import CLOUDS, DOCUMENTS, cloud_of
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules import services
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.survey.looks import Pages


def write(sentence: Sentence, _: Pages) -> Watch | None:
    sentence = services.with_scheme(sentence, CLOUDS["feishu"])
    if len(sentence.urls) != 1 or not DOCUMENTS.fullmatch(sentence.urls[0]):
        return None
    is_named = sentence.take(r"\b(?:feishu|lark)\b|飞书") or cloud_of(sentence.urls[0]) == "feishu"
    return services.documents(sentence, "feishu") if is_named else None
