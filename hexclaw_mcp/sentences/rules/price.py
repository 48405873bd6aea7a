"""A price that drops, rises or changes by any amount."""

from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.threshold import FALLS, RISES, number_named, place_of
from hexclaw_mcp.sentences.rules.words import CHANGE, CUT, PRICE, any_of
from hexclaw_mcp.survey.looks import Pages

_OF_PRICE = any_of("cheaper (?:more_expensive|pricier) 便宜 [降涨调跌掉]价 贵了")
_DROPS = any_of("""
    (?:go|goes|gone|went)_(?:down|lower) (?:lower|less)_than_(?:it_is_)?now dropped fell cuts? reduced reductions?
    lowered decreases? cheaper
    便宜 下[降跌调] 降低 (?:降没)?[降跌掉]价?
""")
_GOES_UP = any_of("(?:go|gone|went)_up rose hikes? raised increases? more_expensive pricier 上[涨调] 涨价? 贵了")
_EITHER = any_of("moves? (?:gone_|goes_)?up_or_down fluctuat\\w+ 调价 波动 涨跌 (?:不[管论]|无论)是?涨价?还是[降跌]价?")
_MOVES = {"change": f"{CHANGE}|{_EITHER}", "rise": rf"\b{RISES}\b|{_GOES_UP}", "drop": rf"\b{FALLS}\b|{_DROPS}"}
_AN_AMOUNT = rf"{CUT}[ 了]*(?:by |to )?\W?\d"
# "Track the price and send it to me" may want it each time.
_REPORT = any_of("send report give show tell 发 推 告诉 汇报 报告")


def write(sentence: Sentence, pages: Pages) -> Watch | None:
    if not sentence.watches or len(sentence.urls) > 1 or not sentence.has(f"{PRICE}|{_OF_PRICE}"):
        return None
    only_watches = sentence.only_watches and not sentence.has(_REPORT)
    moves = [move for move, words in _MOVES.items() if sentence.take(words)]
    if not (moves or only_watches) or sentence.has(_AN_AMOUNT):
        return None
    move = moves[0] if len(moves) == 1 else "change"
    sentence.left = f"price {sentence.left}"  # "Cheaper" names the price without the word.
    if not (number := number_named(sentence, pages)):
        return None
    return sentence.watch("price", when={"drop": "falls", "rise": "rises"}.get(move, ""), **place_of(number))
