"""The stem of an English word, by which search and filters know its other forms."""

import re
import unicodedata
from functools import lru_cache

_ACCENT = re.compile(r"[\u0300-\u036f]")


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    from Stemmer import Stemmer

    plain = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    # A stemmer is cheap to make, and must not be shared between threads.
    found: str = Stemmer("english", 0).stemWord(plain)
    return found
