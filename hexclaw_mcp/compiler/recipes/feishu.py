"""New documents of a Feishu folder or wiki, and edits of one document."""

import re

from hexclaw_mcp.compiler.recipes import services
from hexclaw_mcp.compiler.recipes.looking import Pages
from hexclaw_mcp.compiler.recipes.scripts import Script
from hexclaw_mcp.compiler.recipes.sentence import Sentence

_CLOUDS = r"feishu\.cn|larksuite\.com|larkoffice\.com"
_PLACE = re.compile(
    rf"https?://(?:(?P<cloud>(?:[\w-]+\.)*(?:{_CLOUDS}))|[^/]+)"
    r"/(?P<kind>drive/folder|wiki/space|wiki|docx)/[A-Za-z0-9]+/?(?:[?#].*)?"
)


def write(sentence: Sentence, _: Pages) -> Script | None:
    sentence = services.with_scheme(sentence, _CLOUDS)
    place = _PLACE.fullmatch(sentence.urls[0]) if len(sentence.urls) == 1 else None
    if not place or not (sentence.take(r"\b(?:feishu|lark)\b|飞书") or place["cloud"]):
        return None
    secrets = ["FEISHU_APP_ID", "FEISHU_APP_SECRET"]
    return services.documents(sentence, "Feishu", "feishu_new", secrets, edits=place["kind"] == "docx")
