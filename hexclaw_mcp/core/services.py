"""The addresses that a watch reads through a connector, and what each is asked with."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.hosts import host_of
from hexclaw_mcp.core.secret_names import MAIL_SECRET_PREFIX
from hexclaw_mcp.core.watch import Service, Watch

CLOUDS: dict[Service, str] = {
    "github": r"github\.com",
    "yuque": r"yuque\.com",
    "feishu": r"feishu\.cn|larksuite\.com|larkoffice\.com",
}
GITHUB_LISTS = ("releases", "issues", "pulls", "commits")
REPOSITORY = re.compile(
    r"(?P<site>https?://[^/]+)/(?!(?:orgs|topics|trending|users)/)(?P<name>[\w-]+/[\w.-]+?)(?:\.git)?"
    rf"(?:/(?P<list>{'|'.join(GITHUB_LISTS)})(?:(?<=commits)/(?P<branch>[^?#]+?)(?<!\.atom))?)?/?",
    re.IGNORECASE,
)
BOOK = re.compile(r"https?://[^/]+/[\w.-]+/[\w.-]+/?(?:[?#].*)?", re.IGNORECASE)
DOCUMENTS = re.compile(r"https?://[^/]+/(?P<kind>drive/folder|wiki/space|wiki|docx)/[A-Za-z0-9]+/?(?:[?#].*)?")


@dataclass(frozen=True)
class Connection:
    builtin: str
    name: str
    """What a message calls it."""
    places: tuple[str, ...]
    secrets: tuple[str, ...] = ()
    named: dict[str, object] = field(default_factory=dict)


def cloud_of(url: str) -> Service | None:
    """The service whose own host this is."""
    host = host_of(url)
    return next((name for name, hosts in CLOUDS.items() if re.fullmatch(rf"(?:[\w-]+\.)*(?:{hosts})", host)), None)


def connection_of(watch: Watch, url: str) -> Connection | None:
    """None for an address that is fetched like any page, as a repository's Atom feed is."""
    if watch.kind != "items":
        return None
    if url.startswith("imaps://"):
        return _mailbox(url, watch.token)
    reading, name = watch.found.get(url), url.partition("//")[2].partition("?")[0]
    service = "github" if reading and reading.form == "github" else cloud_of(url) or watch.service
    if service == "github" and (found := REPOSITORY.fullmatch(url)) and not (reading and reading.form != "github"):
        if not found["list"]:
            raise Refusal(f"watch.urls: end {url} with what to watch there: /{', /'.join(GITHUB_LISTS)}.")
        places = (f"{found['site']}/{found['name']}", found["list"].lower())
        branch = unquote(found["branch"] or "")
        return Connection("github_new", found["name"], places, (watch.token,) * bool(watch.token), {"branch": branch})
    if service == "yuque" and BOOK.fullmatch(url):
        return Connection("yuque_new", name, (url,), (watch.token or "YUQUE_TOKEN",), {"edits": watch.edits})
    if service == "feishu" and (found := DOCUMENTS.fullmatch(url)):
        edits = watch.edits or found["kind"] == "docx"
        return Connection("feishu_new", name, (url,), ("FEISHU_APP_ID", "FEISHU_APP_SECRET"), {"edits": edits})
    return None


def mailbox_url(user: str, server: str, folder: str = "", sender: str = "") -> str:
    query = f"?{urlencode({'sender': sender}, safe='@')}" if sender else ""
    return f"imaps://{quote(user, safe='@')}@{server}/{quote(folder)}".removesuffix("/") + query


def _mailbox(url: str, token: str) -> Connection:
    parts = urlsplit(url)
    user, _, server = map(unquote, parts.netloc.rpartition("@"))
    filters = dict(parse_qsl(parts.query))
    if ":" in user or filters.keys() - {"sender", "subject"}:
        raise Refusal(
            "watch.urls: write a mailbox as imaps://USER@SERVER/FOLDER?sender=…&subject=…, with no password. "
            "That is kept as a secret."
        )
    secret = token or (MAIL_SECRET_PREFIX + re.sub(r"\W", "_", user).upper())[:64]
    return Connection(
        "mail_new", user, (server, user), (secret,), {"folder": unquote(parts.path.strip("/")), **filters}
    )
