"""Whether a value is a key, going by what it is called and by how it looks."""

import re
from functools import cache

_SECRET_NAME = re.compile(
    r"(?:(?:api|app|access|secret|auth|private|subscription|send|pass)_?(?:key|token)|secret|authorization)$"
)
_PASSWORD_NAME = re.compile(r"(?:password|passwd|passphrase|pwd|密码|口令)$")
# These may also name a sort key, a coin or a page, so the value decides.
_DOUBTFUL_NAME = re.compile(
    r"(?:key|token|auth|signature|credentials?|sess(?:ion)?_?(?:id)?|app_?id|[密秘]钥|令牌)$"
    r"|(?:^|_)(?:ak|sk|sig|pass|pat|jwt|sid|bearer|basic|cookies?)$"
)
_HARMLESS_NAME = re.compile(
    r"page|next|prev|cursor|continu|sync|sort|order|search|cache|project|idempot|public|site|state"
    r"|(?:^|_)(?:data|doc|document|file|folder|node|obj|object|row|item|issue|wiki|spreadsheet)_"
)
_FILLED_IN_LATER = re.compile(r"[{}<>]|^%[sd(]|^\$[A-Z_(]|^hexclaw-secret-")
_WORDS = re.compile(r"(?:[a-z]{1,19}|[A-Z]{1,19}|(?:[A-Z]?[a-z]{2,19})(?:[A-Z][a-z]{2,19}){0,6})\d{0,4}|\d*")
_SWITCH = re.compile(r"(?i).{,3}|true|false|none|null")
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}|\w+://.*|\d{4}-\d\d-\d\dT.*")
_HASH = re.compile(r"[0-9a-f-]+")
_PREFIXED = re.compile(r"(?P<prefix>[A-Za-z][a-z]{1,9})[-_][\w-]{20,}")
_SHORTEST_RANDOM = 12
_LONGER_THAN_IDS = 36
_SHORTEST_TOKEN = 8
# Their patterns also fit an account's id, or any base64 of some length.
_LOOSE_DETECTORS = {"TwilioKeyDetector", "ArtifactoryDetector", "AzureStorageKeyDetector"}


def is_key(name: str, value: str) -> bool:
    """`name` is that of the parameter, header or variable that holds the value."""
    if _FILLED_IN_LATER.search(value):
        return False
    if is_certain(name):
        return not _SWITCH.fullmatch(value)
    name = _snake_case(name)
    if not _DOUBTFUL_NAME.search(name) or _HARMLESS_NAME.search(name) or _ADDRESS.fullmatch(value):
        return False
    is_chosen = name.endswith("token") and len(value) >= _SHORTEST_TOKEN and not value.isalpha()
    return value.isascii() and (is_chosen or is_random(value))


def is_certain(name: str) -> bool:
    """Whether anything under this name is a key."""
    return is_password(name) or bool(_SECRET_NAME.search(_snake_case(name)))


def is_password(name: str) -> bool:
    return bool(_PASSWORD_NAME.search(name.lower()))


def is_key_name(text: str) -> bool:
    return is_certain(text) or bool(_DOUBTFUL_NAME.search(_snake_case(text)))


def is_random(value: str) -> bool:
    """Long, and not made of words and numbers as a slug or a date is."""
    return len(value) >= _SHORTEST_RANDOM and not all(map(_WORDS.fullmatch, re.split(r"[\W_]", value)))


def is_issued(word: str) -> bool:
    """Whether it has the form of a well-known service's keys."""
    return is_random(word) and not _HASH.fullmatch(word) and any(form.match(word) for form in _forms())


def is_prefixed(word: str) -> bool:
    """Whether it is a short prefix and a long random part, as most services now make their keys."""
    if not (found := _PREFIXED.fullmatch(word)) or not is_random(word):
        return False
    if is_key_name(found["prefix"]) or found["prefix"].endswith("pat"):  # A personal access token.
        return True
    # Ids have prefixes too, but are shorter, or in lower case.
    return len(word) >= _LONGER_THAN_IDS and word[0].islower() and not word.islower() and any(map(str.isdigit, word))


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", name).lower()


@cache
def _forms() -> list[re.Pattern[str]]:
    """Only the library's patterns are used. Its detectors can also try a key on its service, and are never run."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    kinds = get_mapping_from_secret_type_to_class().values()
    wanted = [kind for kind in kinds if issubclass(kind, RegexBasedDetector) and kind.__name__ not in _LOOSE_DETECTORS]
    return [pattern for kind in wanted for pattern in kind().denylist]
