"""New releases, issues, pull requests and commits of repositories."""

from urllib.parse import quote

from hexclaw_mcp.core.hosts import host_of
from hexclaw_mcp.core.services import CLOUDS, REPOSITORY
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules import services
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import any_of
from hexclaw_mcp.survey.looks import Pages

_KINDS = {
    "releases": any_of("release[sd]? versions? 版本 (?<=新)版 发行版"),
    "issues": any_of("issues? 议题 问题"),
    "pulls": any_of("pull[-_]requests? prs? 拉取请求 合并请求"),
    "commits": any_of("commits? 提交"),
}
_SERVICE = r"\bgithub(?: enterprise)?\b(?: ?企业版)?"
_TOKEN = r"\b(?:with|using) (?:(?:my|the|a) )?(?:github[ _])?token\b|\bprivate\b|私有|使?用(?:我的)? ?(?:token|令牌)"
_NAME = r"(?P<text><quote>|(?!the\b)\w[\w./-]*(?<!\.))"
_BRANCH = (rf"\b(?:on|to|in) (?:the )?{_NAME} branch\b", rf"\bbranch {_NAME}", rf"{_NAME} ?分支")
_WORDS = any_of("repos? repository repositories projects? 仓库 项目")


def write(sentence: Sentence, _: Pages) -> Watch | None:
    sentence = services.with_scheme(sentence, CLOUDS["github"])
    repositories = [found for url in sentence.urls if (found := REPOSITORY.fullmatch(url)) and not found["branch"]]
    sites = {host_of(url).removeprefix("www.") for url in sentence.urls}
    token = "GITHUB_TOKEN" if sentence.take(_TOKEN) else ""
    is_github = bool(sentence.take(_SERVICE)) or sites == {"github.com"}
    if not is_github or len(sites) != 1 or len(repositories) < len(sentence.urls):
        return None
    branches = sentence.take_text(*_BRANCH)
    named = [kind for kind, words in _KINDS.items() if sentence.take(words)]
    wanted = [(found, kind) for found in repositories for kind in named or [(found["list"] or "").lower()]]
    kinds = dict.fromkeys(kind for _, kind in wanted)
    if "" in kinds or len(branches) > (list(kinds) == ["commits"]):
        return None
    sentence.take(_WORDS)
    branch = "".join(f"/{quote(name)}" for name in branches)
    urls = [f"{found['site']}/{found['name']}/{kind}{branch}" for found, kind in wanted]
    return services.watch(sentence, "github", urls, token=token)
