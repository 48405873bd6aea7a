"""A word appearing on a page, or disappearing from it."""

import re

from hexclaw_mcp.core.strings import folded, one_line
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import CHANGE, any_of
from hexclaw_mcp.survey.looks import Pages

_THE_WORD = r"(?:the (?:(?:key)?words?|phrase|text|string) )"
_LABEL = r"(?:in stock|out of stock|sold out|add to (?:cart|basket)|有货|无货|缺货|售罄|立即购买|加入购物车|立即报名)"
_TEXT = rf"(?P<text><quote>|{_LABEL})"
_ANY_TEXT = rf"(?P<text><quote>|{_LABEL}|<bare>)"
_SHOWS = r"(?:say|show|display|contain|mention|include|read|list)"
_NOUN = (
    r"(?: (?:label|text|button|banner|message|notice)\b| ?(?:这[几两三四]?个[字词]|字样|[两二三四]个?字|按钮|标签))? ?"
)
_APPEARS = r"(?:appears?|(?:shows?|turns?|pops?|comes?) up|is (?:added|shown|mentioned|listed|found|present|visible))\b"
_GONE = (
    rf"{_THE_WORD}?{_TEXT}{_NOUN}(?:is no longer|isn't|is not)(?: there| shown| visible)?(?: any ?more)?",
    rf"(?:\b(?:no longer|stops?|doesn't|does not) (?:{_SHOWS}(?:s|ing)?|has|have) {_THE_WORD}?"
    rf"|\b(?:is no longer|isn't|is not) ){_ANY_TEXT}(?: any ?more)?",
    rf"{_THE_WORD}?{_ANY_TEXT}{_NOUN}(?:disappears?|vanish(?:es)?|goes away|is (?:gone|removed|missing)"
    r"|(?:is )?no longer(?: appears| shows| shown| there| visible)?)\b",
    rf"\bstill {_SHOWS}s {_TEXT}{_NOUN}(?:,|,? and) (?:tell me|let me know) (?:if|when) (?:it doesn't|it does not|not)",
    rf"{_TEXT}{_NOUN}(?:还在不在|是否还在|还有没有),?(?:不在|没有?|消失)了",
    rf"{_TEXT}{_NOUN}(?:消失|不见|没有?了|去掉|不再(?:显示|出现))",
    rf"(?:不再(?:显示|出现|包含|是|有)|不显示|没有|不(?=[缺无]货了)) ?{_TEXT}{_NOUN}",
)
_THERE = (
    rf"\b(?:{_SHOWS}(?:s|ing)?|has|for) {_THE_WORD}?{_TEXT}{_NOUN}(?:(?:to )?{_APPEARS})?",
    rf"(?:\b(?:says|mentions) {_THE_WORD}?|\b(?:{_SHOWS}s |has |for )?{_THE_WORD}(?!{CHANGE})(?=<word>))"
    rf"(?P<text><word>(?: (?!{_APPEARS})<word>)?)(?: {_APPEARS})?",
    rf"{_THE_WORD}?{_TEXT}{_NOUN}(?:{_APPEARS}|is (?=on <url>)|出现)",
    rf"(?:出现|显示|包含|含有|写着|提到|变成|变为|有)了?(?:关键[词字]|文字)? ?{_TEXT}{_NOUN}",
    r"(?:出现|显示|包含)了? ?(?P<text><bare>) ?(?:字样|这[几两三四]个字|[两二三四]个?字)",
)
_RESTOCKED = any_of("""
    (?:comes?_)?back_in_stock restock(?:s|ed)? (?:in_stock|available)_again
    (?:is|are|it's|becomes)_(?:in_stock|available) i_can_(?:buy|order)(?=_._again)
    补货 到货 有货
""")
_SOLD_OUT = r"(?i)out of stock|sold out|currently unavailable|无货|缺货|售罄|已售完"
_ALSO = any_of("waiting starts? again item product 商品 内容 又 重新")


def write(sentence: Sentence, pages: Pages) -> Watch | None:
    if not sentence.watches or len(sentence.urls) > 1:
        return None
    gone, there = sentence.take_text(*_GONE), sentence.take_text(*_THERE)
    restocked = not (gone or there) and sentence.take(_RESTOCKED)
    if len(gone + there) != 1 and not restocked:
        return None
    look = pages.looks[0]
    words = re.findall(_SOLD_OUT, look.text) if restocked else gone + there
    if len(words) != 1 or not words[0] or not look.has_text or not sentence.is_understood(_ALSO, look.name):
        return None
    if restocked:
        return sentence.watch("stock")
    # What is not there now is misspelled, or drawn by the page's scripts: its absence would be false news.
    if gone and folded(words[0]) not in one_line(folded(look.text)):
        return None
    return sentence.watch("word", text=words[0], when="disappears" if gone else "")
