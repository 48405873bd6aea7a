"""Taking pasted webhook URLs and keys out of a request, before it is stored or shown to a model."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from hexclaw_mcp import vault
from hexclaw_mcp.delivery import targets
from hexclaw_mcp.delivery.kinds import KINDS, kind_of_url
from hexclaw_mcp.delivery.targets import NewTarget
from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.home import Home
from hexclaw_mcp.outcomes import Secret
from hexclaw_mcp.secret_names import mark_of, set_command

_CHARACTER = r"[^\s\"'`<>\\()\u3000-\u303f\u2018-\u201d\uff00-\uffef\u3400-\u9fff]"
# Greedier than `urls_in`, since a URL cut short would leave part of its key in the text.
# Chinese is part of a URL only where the URL goes on after it.
_URL = re.compile(
    rf"(?i:https?)://(?:(?![,;|\]](?i:https?)://){_CHARACTER}|[\u3400-\u9fff]++(?=[&/?]\w)|\(\w*\))+(?<![.,;:!?\]*])"
)
_TO_A_WEBHOOK = re.compile(
    r"(?:(?:\b(?:to|via)\s+(?:(?:the|my|our|this|a)\s+)?|(?:[到给至]|通过)\s*(?:我们?的?|这个)?\s*)"
    r"web ?hook\s*(?:url|at|地址)?)[\s:：<(（\"“`]*$",
    re.IGNORECASE,
)
_SIGNING_SECRET = re.compile(
    r"[\s,，;；(（]{0,4}(?:(?:with|and|the|its)\s){0,3}"
    r"(?:(?:(?:sign(?:ing|ature)?[ _])?secret|sign(?:ing|ature)(?: key)?|"
    r"(?:加签|签名)(?:校验)?(?:[密秘]钥)?|[密秘]钥)"
    r"\s?(?:is\b|[是为])?[\s:：=]{0,8}[\"'“]?|(?=SEC[0-9a-f]{32}))"
    r"(?P<value>(?-i:(?=[a-z]*[A-Z0-9]))[A-Za-z0-9]{8,})(?![\w-]*\})[\"'”]?[)）]?",
    re.IGNORECASE,
)

_ALWAYS_A_KEY = re.compile(
    r"(?:.*[_-])?(?:(?:api|app|access|secret|auth|private|subscription|send|pass)[_-]?(?:key|token|secret)"
    r"|secret|password|passwd|pwd)",
    re.IGNORECASE,
)
_A_KEY_IF_RANDOM = re.compile(r"(?:.*[_-])?(?:key|token|auth|appid|ak|sig|signature|pass)", re.IGNORECASE)
_ORDINARY = re.compile(r"page|next|prev|cursor|continu|sync|sort|order|search|cache|project", re.IGNORECASE)
_PARAMETER = re.compile(r"(?<=[?&;])(?P<label>[\w.-]+)=(?P<value>[^&#]+)")
_USERINFO = re.compile(r"^\w+://(?:[^/?#:@]*:(?P<password>[^/?#]+)|(?P<token>[^/?#:@]{16,}))@")
_BOT_PATH = re.compile(r"/bot(?P<bot_token>\d+:[\w-]{20,})")
_BARE_URL = re.compile(r"(?<![!#-&*-9=?-~])(?<!:/)[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?/[!#-&*-;=?-z]+", re.IGNORECASE)
_HEADER_KEY = re.compile(
    r"""\b(?P<label>bearer(?= )|x-api-key)["']?[:： ]+["']?(?P<value>(?=[\w.~+/-]*\d)[\w.~+/-]{15,}[\w=]=*)""",
    re.IGNORECASE | re.ASCII,
)
_WHOSE_KEY = (
    "There is a key in a header, and it is not clear which host it is for. Store it with "
    f"{set_command('NAME')}, and write {mark_of('NAME')} in its place."
)
_FILLED_IN_LATER = re.compile(r"[{}]|^%[sd]|^\$")


@dataclass(frozen=True, slots=True)
class Lifted:
    text: str
    targets: tuple[NewTarget, ...] = ()
    secrets: tuple[Secret, ...] = ()

    def save(self, home: Home) -> None:
        """Stores those that are new. An existing target or secret is never changed."""
        with home.db.transaction():
            for target in self.targets:
                if target.name not in targets.target_names(home):
                    targets.add(home, target)
            for secret in self.secrets:
                if secret.name not in vault.secret_hosts(home):
                    vault.set_secret(home, secret.name, secret.value, secret.hosts)


def lift(home: Home, text: str) -> Lifted:
    """A webhook URL becomes a target's name, and a key in any other URL becomes `{secret:NAME}`."""
    found_targets: dict[str, NewTarget] = {}
    found_secrets: dict[str, Secret] = {}
    text, signing_secrets = _without_signing_secrets(_BARE_URL.sub(_with_scheme_if_private, text))

    def replace(found: re.Match[str]) -> str:
        url, lead_in = found[0], text[max(0, found.start() - 60) : found.start()]
        kind = kind_of_url(url) or ("webhook" if _TO_A_WEBHOOK.search(lead_in) else None)
        if kind and "{secret:" not in url:
            target = _target(home, kind, url, signing_secrets.get(url))
            found_targets[target.name] = target
            return target.name
        for label, start, end in sorted(_keys_in(url), key=lambda key: -key[1]):
            secret = _secret(home, label, unquote(url[start:end]), vault.host_in(found[0]))
            found_secrets[secret.name] = secret
            url = f"{url[:start]}{mark_of(secret.name)}{url[end:]}"
        return url

    def replace_header(found: re.Match[str]) -> str:
        if len(hosts := {vault.host_in(url) for url in _URL.findall(text)}) != 1:
            raise Refusal(_WHOSE_KEY)
        secret = _secret(home, found["label"], found["value"], hosts.pop())
        found_secrets[secret.name] = secret
        return found[0].replace(secret.value, mark_of(secret.name))

    text = _URL.sub(replace, text)
    text = _HEADER_KEY.sub(replace_header, text)
    return Lifted(text, tuple(found_targets.values()), tuple(found_secrets.values()))


def _with_scheme_if_private(found: re.Match[str]) -> str:
    url = f"https://{found[0]}"
    return url if kind_of_url(url) or any(_keys_in(url)) else found[0]


def _without_signing_secrets(text: str) -> tuple[str, dict[str, str]]:
    """Each belongs to the last URL before it of a service that signs, or else to the first."""
    urls = list(_URL.finditer(text))
    signers = [url for url in urls if (kind := kind_of_url(url[0])) and "secret" in KINDS[kind].model_fields]
    by_url: dict[str, str] = {}

    def take(found: re.Match[str]) -> str:
        if any(url.start() <= found.start("value") < url.end() for url in urls):
            return found[0]
        earlier = [url for url in signers if url.end() <= found.start()]
        by_url[(earlier[-1] if earlier else signers[0])[0]] = found["value"]
        return " " if found.end() < len(text) else ""

    return (_SIGNING_SECRET.sub(take, text) if signers else text), by_url


def _keys_in(url: str) -> Iterator[tuple[str, int, int]]:
    """What each key is called, and where it starts and ends."""
    for pattern in (_USERINFO, _BOT_PATH):
        if (found := pattern.search(url)) and found.lastgroup and not _FILLED_IN_LATER.search(found[0]):
            yield (found.lastgroup, *found.span(found.lastgroup))
    for found in _PARAMETER.finditer(url):
        if _is_key(found["label"], found["value"]):
            yield (found["label"], *found.span("value"))


def _is_key(label: str, value: str) -> bool:
    if _FILLED_IN_LATER.search(value):
        return False
    if _ALWAYS_A_KEY.fullmatch(label):
        return True
    if not _A_KEY_IF_RANDOM.fullmatch(label) or _ORDINARY.search(label) or not unquote(value).isascii():
        return False
    mixed = re.search(r"\d|[a-z][A-Z]", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= 8 if label.lower().endswith("token") else len(value) >= 12 and bool(mixed)


def _target(home: Home, kind: str, url: str, signing_secret: str | None) -> NewTarget:
    options = {"url": url} | ({"secret": signing_secret} if signing_secret else {})
    for name, its_kind in targets.kinds_by_name(home).items():
        with suppress(Refusal):
            if its_kind == kind and options.items() <= targets.options_of(home, name).items():
                return NewTarget(name, kind, options)
    return NewTarget(f"{kind}-{vault.fingerprint(home, ' '.join(options.values()))}", kind, options)


def _secret(home: Home, label: str, value: str, host: str) -> Secret:
    stem, mark = re.sub(r"[^A-Za-z0-9]", "_", label)[:40], vault.fingerprint(home, f"{host} {value}")
    return Secret(f"{stem}_{mark}".upper(), value, (host,))
