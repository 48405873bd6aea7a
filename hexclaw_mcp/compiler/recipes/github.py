"""New releases, issues, pull requests and commits of repositories."""

import re

from hexclaw_mcp.compiler.recipes import services
from hexclaw_mcp.compiler.recipes.looking import Pages
from hexclaw_mcp.compiler.recipes.scripts import Script, quoted
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.compiler.recipes.words import any_of
from hexclaw_mcp.hosts import host_of

_KINDS = {
    "releases": any_of("release[sd]? versions? 版本 (?<=新)版 发行版"),
    "issues": any_of("issues? 议题 问题"),
    "pulls": any_of("pull[-_]requests? prs? 拉取请求 合并请求"),
    "commits": any_of("commits? 提交"),
}
_REPOSITORY = re.compile(
    rf"(?P<site>https?://[^/]+)/(?!(?:orgs|topics|trending|users)/)(?P<name>[\w-]+/[\w.-]+?)(?:\.git)?"
    rf"(?:/(?P<kind>{'|'.join(_KINDS)}))?/?",
    re.IGNORECASE,
)
_SERVICE = r"\bgithub(?: enterprise)?\b(?: ?企业版)?"
_TOKEN = r"\b(?:with|using) (?:(?:my|the|a) )?(?:github[ _])?token\b|\bprivate\b|私有|使?用(?:我的)? ?(?:token|令牌)"
_NAME = r"(?P<text><quote>|(?!the\b)\w[\w./-]*(?<!\.))"
_BRANCH = (rf"\b(?:on|to|in) (?:the )?{_NAME} branch\b", rf"\bbranch {_NAME}", rf"{_NAME} ?分支")
_WORDS = any_of("repos? repository repositories projects? 仓库 项目")


def write(sentence: Sentence, _: Pages) -> Script | None:
    sentence = services.with_scheme(sentence, r"github\.com")
    repositories = [found for url in sentence.urls if (found := _REPOSITORY.fullmatch(url))]
    sites = {host_of(url).removeprefix("www.") for url in sentence.urls}
    token = [services.secret("GITHUB_TOKEN")] if sentence.take(_TOKEN) else []
    is_github = bool(sentence.take(_SERVICE)) or sites == {"github.com"}
    if not is_github or len(sites) != 1 or len(repositories) < len(sentence.urls):
        return None
    branches = sentence.take_text(*_BRANCH)
    named = [kind for kind, words in _KINDS.items() if sentence.take(words)]
    wanted = [(found, kind) for found in repositories for kind in named or [(found["kind"] or "").lower()]]
    kinds = dict.fromkeys(kind for _, kind in wanted)
    if "" in kinds or len(branches) > (list(kinds) == ["commits"]):
        return None
    sentence.take(_WORDS)
    calls = [
        services.call(
            "github_new", quoted(f"{found['site']}/{found['name']}"), quoted(kind), *token, branch="".join(branches)
        )
        for found, kind in wanted
    ]
    source = ", ".join(found["name"] for found in repositories)
    return services.script(sentence, f"GitHub {' and '.join(kinds)}", source, calls)
