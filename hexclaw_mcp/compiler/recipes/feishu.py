"""New documents of a Feishu folder or wiki, and edits of one document."""

from hexclaw_mcp.compiler.looks import Pages
from hexclaw_mcp.compiler.recipes import services
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.services import CLOUDS, DOCUMENTS, cloud_of
from hexclaw_mcp.watch import Watch


def write(sentence: Sentence, _: Pages) -> Watch | None:
    sentence = services.with_scheme(sentence, CLOUDS["feishu"])
    if len(sentence.urls) != 1 or not DOCUMENTS.fullmatch(sentence.urls[0]):
        return None
    is_named = sentence.take(r"\b(?:feishu|lark)\b|飞书") or cloud_of(sentence.urls[0]) == "feishu"
    return services.documents(sentence, "feishu") if is_named else None
