"""A number or price crossing a threshold, told once per crossing."""

import re

from hexclaw_mcp.core.watch import Kind, Watch
from hexclaw_mcp.pages.values import parse_number
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import CUT, PRICE, any_of, compiled, is_css
from hexclaw_mcp.survey import numbers
from hexclaw_mcp.survey.looks import Pages
from hexclaw_mcp.survey.numbers import Number

_CURRENCIES = (
    r"\$|dollars?|usd|bucks|美元|美金|刀",
    "€|euros?|eur|欧元",
    "£|pounds?|gbp|英镑",
    "[¥￥]|yuan|rmb|cny|(?<![美欧])元|块钱?",
)
_AMOUNT = (
    r" ?(?P<amount>(?:-?[$€£¥]? ?\d+(?:[,.]\d+)*(?:k\b|[千万亿]\d?)?|[一二两三四五六七八九][百千万])"
    rf"(?: ?(?:{'|'.join(_CURRENCIES)}|%|°[cf]?|degrees|[度个件人]))?) ?"
)
FALLS = r"(?:drops?|falls?|dips?|goes down|comes down|sinks?)"
RISES = r"(?:rises?|climbs?|goes up|jumps?|grows?)"
_GOES = r"(?:goes|go|gets|is)"
_COMPARISONS = (
    ("<=", rf"(?:\b(?:{FALLS} to|{_GOES}|hits|reaches|at) ?)?{_AMOUNT}or (?:less|lower|below|under|fewer)\b"),
    (">=", rf"(?:\b(?:{RISES} to|{_GOES}|hits|reaches|at) ?)?{_AMOUNT}or (?:more|higher|above|over)\b"),
    ("<=", rf"(?:\b{FALLS} to|\bat most|\bat or below|<=|≤|不高于|不超过|小于等于){_AMOUNT}"),
    (">=", rf"(?:\b{RISES} to|\bat least|\bat or above|>=|≥|不低于|大于等于){_AMOUNT}"),
    ("<", rf"(?:\b(?:{FALLS} (?:to )?|{_GOES} )?(?:below|under|(?:less|lower|cheaper|fewer) than)|<){_AMOUNT}"),
    (">", rf"(?:\b(?:{RISES} |{_GOES} )?(?:above|over|past|(?:more|higher|greater) than|exceeds?|tops)|>){_AMOUNT}"),
    ("<", rf"(?:低于|低过|小于|少于|跌破|不到|不足)了?{_AMOUNT}"),
    (">", rf"(?:高于|高过|大于|多于|超过|突破|涨破|涨过|超出)了?{_AMOUNT}"),
    ("<", rf"(?:(?:降价?|跌|掉|便宜)?[到至]|在){_AMOUNT}以下"),
    ("<", rf"比{_AMOUNT}(?:便宜|低)"),
    (">", rf"在{_AMOUNT}以上"),
    ("<=", rf"(?:降价?|跌|掉)[到至]{_AMOUNT}(?:以内)?"),
    (">=", rf"[涨升][到至]{_AMOUNT}(?:以上)?"),
    ("reaches", rf"(?:\b(?:hits|reaches)|达到){_AMOUNT}(?:以上)?"),
)
# "Drops more than 10" is about the size of a move.
_MOVE = rf"(?:{FALLS}|{RISES}|\bby|\bchanges?|\bmoves?|[涨跌降]了?|变化|变动|波动) ?{CUT}"
_DIGITS = str.maketrans("一二两三四五六七八九", "1223456789")
_ALSO = any_of("""
    value number field count level reading current item product
    数值 数字 值 字段 数量 当前 商品 这件 这款
""")
_MONEY = r"\b(?:price|usd|eur|cny|gbp)\b"


def write(sentence: Sentence, pages: Pages) -> Watch | None:
    if not sentence.watches or len(sentence.urls) > 1:
        return None
    asked = [(sign, found["amount"]) for sign, pattern in _COMPARISONS for found in sentence.take(pattern)]
    if len(asked) != 1 or sentence.has(_MOVE):
        return None
    sign, amount = asked[0]
    limit, number = parse_number(amount.translate(_DIGITS)), number_named(sentence, pages)
    if limit is None or not number or not _same_unit(amount, number):
        return None
    if sign == "reaches":
        if (value := parse_number(number.shown)) is None or value >= limit:
            return None  # It may be meant to fall that far, or be there already.
        sign = ">="
    kind: Kind = "price" if "price" in _terms(number.label) else "number"
    return sentence.watch(
        kind, **{"below" if "<" in sign else "above": limit}, or_equal="=" in sign, **place_of(number)
    )


def place_of(number: Number) -> dict[str, str]:
    return {"selector": place} if (place := number.selector or number.path) else {"text": number.label}


def number_named(sentence: Sentence, pages: Pages) -> Number | None:
    """The one number on the page that the sentence's remaining words name."""
    page, look = pages.fetched[0], pages.looks[0]
    if not look.has_text or look.kind == "text":
        return None
    selectors = [
        text for quote in compiled("<quote>").findall(sentence.left) if is_css(text := sentence.unmasked(quote))
    ]
    if look.kind == "json":
        found = pages.read(numbers.in_json, page)
    elif selectors:
        found = pages.read(numbers.selected, page, selectors[0])
    else:
        found = pages.read(numbers.in_page, page, look.text)
    said = _terms(sentence.unmasked(sentence.left))
    named = [number for number in found if _fit(number, said)[0]]
    if "price" in said and not selectors:
        named = [number for number in named or found if re.search(_MONEY, " ".join(_terms(number.label)))]
    elif not named:
        named = [number for number in found if number.selector or (len(found) == 1 and look.kind == "json")]
    best = max((_fit(number, said) for number in named), default=None)
    named = [number for number in named if _fit(number, said) == best]
    if not named or (len(named) > 1 and (look.kind == "json" or len({parse_number(n.shown) for n in named}) > 1)):
        return None
    name = " ".join([look.name, named[0].label, named[0].context, *selectors[:1]])
    return named[0] if sentence.is_understood(f"{_ALSO}|{PRICE}", name) else None


def _terms(text: str) -> set[str]:
    """English words and pairs of Chinese characters. Every word for a price is the same term."""
    text = compiled(PRICE).sub(" price ", text).lower()
    words = {word.removesuffix("s") for word in re.findall("[a-z][a-z0-9]+", text)} - {"the", "of", "in", "on", "at"}
    return words | set(re.findall(r"(?=([\u4e00-\u9fff]{2}))", text))


def _fit(number: Number, said: set[str]) -> tuple[int, int]:
    return len(_terms(f"{number.context} {number.label}") & said), -len(_terms(number.label) - said)


def _same_unit(amount: str, number: Number) -> bool:
    asked, shown = (
        {unit for unit in (*_CURRENCIES, "°c", "°f") if compiled(unit).search(text)}
        for text in (amount, f"{number.shown} {number.label}")
    )
    if "%" in amount and "%" not in number.shown and "price" in _terms(number.label):
        return False
    return not asked or not shown or bool(asked & shown)
