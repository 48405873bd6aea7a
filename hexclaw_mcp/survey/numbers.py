"""The numbers that a response holds, each with the words that it goes by. These run in a worker."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from hexclaw_mcp.core.outcomes import Exchange

_MOST_NUMBERS = 500
_PRICES = '[itemprop="price"], [class*="price" i], [id*="price" i]'
_OTHER_PRICE = re.compile(
    r"(?<![a-z])(?:old|was|list(?=.?price)|orig\w*|regular|compare|market|rrp|msrp|strike\w*|sav\w+|ship\w*|related"
    r"|recommend\w*|similar|cart|minicart|del|s|aside|nav|footer)(?![a-z])",
    re.I,
)
_AMOUNT = r"[-−]?[$€£¥￥]? ?\d[\d,.]*(?:[kK]\b|[万亿])?"
_LABELLED = re.compile(rf"(?m)^([^\W\d][^:：\n]{{0,30}}?)(?:[:：]\s*|\s+)({_AMOUNT}[^\d\n]{{0,12}})$")
_ONE_AMOUNT = re.compile(r"\D{0,20}\d[\d,. ]*\D{0,12}")


@dataclass(frozen=True)
class Number:
    label: str
    shown: str
    context: str = ""
    selector: str = ""
    """CSS. With neither this nor a path, it is found by its label."""
    path: str = ""


def selected(exchange: Exchange, css: str) -> list[Number]:
    from hexclaw_mcp.pages.elements import select

    found = select(exchange.body, css)
    return (
        [Number("", found[0]["text"], selector=css)]
        if len(found) == 1 and _ONE_AMOUNT.fullmatch(found[0]["text"])
        else []
    )


def in_json(exchange: Exchange) -> list[Number]:
    """A place in a list is left out, as the order may change."""
    from hexclaw_mcp.pages.embedded import walk
    from hexclaw_mcp.pages.rows import path_of

    values = list(walk(json.loads(exchange.body)))
    lists = {path for path, value in values if isinstance(value, list) and len(value) > 1}
    numbers = []
    for path, value in values:
        is_number = type(value) in (int, float) or (isinstance(value, str) and re.fullmatch(_AMOUNT, value))
        if is_number and not any(path[:length] in lists for length in range(len(path))):
            keys = [re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", key) for key in path if isinstance(key, str)] or [""]
            numbers.append(Number(keys[-1], str(value), " ".join(keys[:-1]), path=path_of(path)))
    return numbers[:_MOST_NUMBERS]


def in_page(exchange: Exchange, text: str) -> list[Number]:
    found = list(prices(exchange))
    taken = {price.shown for price in found}  # The line above a price, often the product's name, is not its label.
    return found + [
        Number(label, shown) for label, shown in _LABELLED.findall(text)[:_MOST_NUMBERS] if shown not in taken
    ]


def prices(exchange: Exchange) -> Iterator[Number]:
    """The page's own price, not a former one or a neighbour's. A page with several has none."""
    from hexclaw_mcp.pages.survey import survey_of
    from hexclaw_mcp.pages.tree import text_of

    survey = survey_of(exchange.body)
    boxes = [
        box
        for box in survey.matches(_PRICES)
        if _ONE_AMOUNT.fullmatch(text_of(box.node))
        and not any(_OTHER_PRICE.search(" ".join((up.tag, up.id, *up.classes))) for up in islice(box.lineage(), 6))
    ]
    if len({re.sub(r"\D", "", text_of(box.node)) for box in boxes}) == 1:
        css = survey.selector(boxes[:1])
        if survey.matches(css)[0] in boxes:
            yield Number("price", text_of(boxes[0].node), selector=css)
