"""Whether a text holds a word, and whether a value meets a condition, as a reader would judge."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from hexclaw_mcp.core.stems import stem
from hexclaw_mcp.core.strings import folded
from hexclaw_mcp.pages.values import parse_number

_SHORTEST_STEMMED = 4  # "Go" is not in "going".
_LETTERS = re.compile(r"[a-z\u00df-\u024f]+")
_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LONE_DOT = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,]\d|\d)")
_DOT_FOR_FRACTIONS = re.compile(r"(?<!R)\$|[£¥]|(?<![\d.])\d+\.(?:\d\d?|\d{4,})(?![\d.,])|\b0\.\d")
_CURRENCY = r"(?:R?[$€£¥₹₩₽]|元|\b(?:[A-Z]{3}|zł|kr|Kč)\b)"
_DIGITS = r"\d(?:[\d.,'’]|\s(?=\d{3}\b))*\s?(?:[万亿]|[kKM]\b)?"
_MONEY = re.compile(rf"[-−]?(?:{_CURRENCY}\s?[-−]?{_DIGITS}|{_DIGITS}-?\s?{_CURRENCY})")


def literal_pattern(word: str) -> str:
    """Finds the word whole, in folded text: "ai" is not in "said", and "rc" is in "v2.0rc1"."""
    word = folded(word)
    before = "(?<![a-z])" if re.match("[a-z]", word) else r"(?<!\d)" * word[0].isdigit()
    after = "s?(?![a-z])" if re.search("[a-z]$", word) else r"(?!\d)" * word[-1].isdigit()
    return before + r"\s+".join(map(re.escape, word.split())) + after


def mentions(text: str, words: Iterable[str]) -> bool:
    """Whether any of the words is there, in any letter case and by its stem: "ferry" is in "Ferries"."""
    text = folded(text)
    pattern, stemmed = _wanted(tuple(words))
    if pattern.search(text):
        return True
    stems = _stems(text) if stemmed else ""
    return any(each in stems for each in stemmed)


@lru_cache(maxsize=64)
def _wanted(words: tuple[str, ...]) -> tuple[re.Pattern[str], list[str]]:
    plain = [word for word in map(folded, words) if all(map(_LETTERS.fullmatch, word.split()))]
    stemmed = [_stems(word) for word in plain if len(word) >= _SHORTEST_STEMMED]
    return re.compile("|".join(map(literal_pattern, words)) or "(?!)"), stemmed


def _stems(text: str) -> str:
    return f" {' '.join(map(stem, _LETTERS.findall(text)))} "


def amount(value: Any, beside: Sequence[Any] = ()) -> int | float | None:
    """A number as people write amounts. `1.040 €` is 1040; a bare `1.040` goes by most of those `beside` it."""
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    text = _money_in(value)
    groups = _LONE_DOT.search(text) and not _DOT_FOR_FRACTIONS.search(text)
    if groups and not _MONEY.search(text):
        column = [_money_in(str(each)) for each in beside]
        fractions, alike = (sum(bool(form.search(each)) for each in column) for form in (_DOT_FOR_FRACTIONS, _LONE_DOT))
        groups = not fractions or fractions < alike
    return parse_number(text, "," if groups else None)


def _money_in(text: str) -> str:
    """Of "3 rooms, 1.040 €", the sum of money. A text with none stays whole."""
    text = unicodedata.normalize("NFKC", text)
    return found[0] if (found := _MONEY.search(text)) else text


def meets(value: Any, op: str, wanted: Any, beside: Sequence[Any] = ()) -> bool:
    """A value that is missing, or is no number where one is needed, meets only `!=` and `not contains`."""
    options = wanted if isinstance(wanted, list) else [wanted]
    if op in _ORDER:
        number, limit = amount(value, beside), amount(wanted)
        return number is not None and limit is not None and _ORDER[op](number, limit)
    if op.endswith("contains"):
        holds = value is not None and mentions(str(value), map(str, options))
    else:
        holds = any(_equals(value, option, beside) for option in options)
    return holds != (op in ("!=", "not contains"))


def _equals(value: Any, wanted: Any, beside: Sequence[Any]) -> bool:
    is_amount = isinstance(wanted, str) and (_MONEY.fullmatch(wanted) or re.fullmatch(r"-?[\d.,]+", wanted))
    if (is_amount or type(wanted) in (int, float)) and (number := amount(wanted)) is not None:
        return amount(value, beside) == number
    return folded(str(value or False if wanted is False else value)).split() == folded(str(wanted)).split()
