"""The real services' hosts are checked by rule and validation alone, which send nothing."""

import pytest

from hexclaw_mcp.app.plans import plan
from hexclaw_mcp.app.request import Request
from hexclaw_mcp.compiler.watches import script_for
from hexclaw_mcp.core.errors import ScriptError
from hexclaw_mcp.sentences.watches import understand
from hexclaw_mcp.survey.looks import Pages

GITHUB, FEISHU = "api.github.com", "open.feishu.cn"


@pytest.fixture
def written(home):
    def written(prompt):
        planned = plan(home, Request(prompt=prompt, schedule=None if "every" in prompt else "@hourly"), None, ())
        said = understand(planned.task, True, Pages(None, [], []))
        is_connected = said and said.is_whole and said.watch.kind == "items"
        return script_for(planned.spec, said.watch) if is_connected else None

    return written


@pytest.mark.parametrize(
    ("prompt", "host", "words"),
    [
        ("every morning at 9 tell me new releases of github.com/owner/repo", GITHUB, '/owner/repo", "releases")'),
        ("watch https://www.github.com/a/b.js/issues", GITHUB, '/a/b.js", "issues")'),
        ("new issues and PRs in github.com/a/b and github.com/c/d", GITHUB, '/c/d", "pulls")'),
        ("new commits on the dev branch of GitHub.com/a/b with my token", GITHUB, '_TOKEN"), branch = "dev"'),
        ("summarize new releases of https://github.com/a/b", GITHUB, "wake_agent"),
        ("new issues of github.com/a/b mentioning crash", GITHUB, "crash"),
        ("看看github.com/a/b的main分支有没有新的提交", GITHUB, '"commits", branch = "main"'),
        ("new releases of the GitHub Enterprise repo https://git.example.com/a/b", "git.example.com", "releases"),
        ("看看语雀知识库 https://acme.yuque.com/team/book 有没有新文档", "acme.yuque.com", 'YUQUE_TOKEN"))'),
        ("new or edited docs in yuque.com/team/book", "www.yuque.com", "edits = True"),
        ("看看飞书文件夹 https://acme.feishu.cn/drive/folder/fld1 有没有新文档", FEISHU, 'APP_SECRET"))'),
        ("看看飞书知识库 https://acme.feishu.cn/wiki/Abc?from=x 有没有更新", FEISHU, "edits = True"),
        ("tell me when the Lark doc https://a.larksuite.com/docx/Abc changes", "open.larksuite.com", "edits = True"),
        ("new mail from a@b.com in li@163.com", "imap.163.com:993", 'secret("IMAP_LI_163_COM"), sender = "a@b.com"'),
        ("new mail from Al Wu <al@b.com> in li@qq.com", "imap.qq.com:993", 'sender = "al@b.com"'),
        ("new mail from @b.com in the Bills folder of li@qq.com", "imap.qq.com:993", '"Bills", sender = "@b.com"'),
        ("看看邮箱 li@qq.com 的“发票”文件夹有没有来自张三的新邮件", "imap.qq.com:993", '"发票", sender = "张三"'),
        ("check my mailbox me@a.com for new emails, server mail.a.com:1993", "mail.a.com:1993", '"me@a.com"'),
    ],
)
def test_a_sentence_becomes_a_script_for_the_service_s_own_host(sandbox, written, prompt, host, words):
    script = written(prompt)
    needs = sandbox.validate(script)
    assert words in script
    assert needs.hosts == (host,)
    assert needs.secret_hosts == dict.fromkeys(needs.secrets, host)


@pytest.mark.parametrize(
    "prompt",
    [
        "tell me merged pull requests of github.com/a/b",
        "new stable releases of github.com/a/b",
        "new releases of https://github.com/a/b/releases.atom",
        "new releases of https://example.com/a/b",
        "remind me to check issues of github.com/a/b",
        "提醒我去看 github.com/a/b 的 issue",
        "new mail not from a@b.com in li@163.com",
        "new mail from a@b.com or c@d.com",
        "delete new mail from a@b.com in li@163.com",
    ],
)
def test_a_sentence_that_asks_for_something_else_is_left_alone(written, prompt):
    assert written(prompt) is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('github_new("a" + "/b", "issues")', "repo as a literal"),
        ('github_new("https://github.com/a", "issues")', "not a repository"),
        ('yuque_new("https://www.yuque.com/team", "")', "not a knowledge base"),
        ('feishu_new("https://a.feishu.cn/minutes/x", "", "")', "not a Feishu folder"),
        ('mail_new("li@163.com", "", "")', "not a mail server"),
    ],
)
def test_a_connector_must_say_where_it_goes(sandbox, call, words):
    with pytest.raises(ScriptError, match=f"line 1: .*{words}"):
        sandbox.validate(f"emit({call})")


def test_mail_with_no_mailbox_is_asked_about(chat):
    assert "Which mailbox" in chat.create_job(prompt="every hour tell me new mail from a@b.com").text
