import pytest
from hypothesis import given
from hypothesis import strategies as st

from hexclaw_mcp.core.errors import NeedsInfo, Refusal
from hexclaw_mcp.delivery import lift, resolve, target_names
from hexclaw_mcp.sentences.targets import named_in
from tests.delivery.conftest import PATHS, add_target

URL = "https://example.com/news"


@pytest.fixture
def furnished(home):
    for name, kind in {"team": "feishu", "ops": "dingtalk", "dev": "slack", "家": "wecom"}.items():
        add_target(home, name, kind, url=f"http://127.0.0.1:1{PATHS[kind]}")
    add_target(home, "post", "email", host="127.0.0.1", to="me@example.com")
    return home


@pytest.mark.parametrize(
    ("sentence", "names", "rest"),
    [
        (
            f"every morning, send what is new on {URL} to Feishu",
            "team",
            f"every morning, send what is new on {URL}",
        ),
        (f"Watch {URL} and send it to the FEISHU group.", "team", f"Watch {URL}."),
        (f"watch {URL}, post to Slack and Lark", "dev team", f"watch {URL}"),
        (f"notify me on Slack when {URL} changes", "dev", f"notify me when {URL} changes"),
        (f"email me the headlines of {URL}", "post", f"send me the headlines of {URL}"),
        (f"watch {URL} and email me", "post", f"watch {URL}"),
        (f"send me an email if {URL} changes", "post", f"tell me if {URL} changes"),
        (f"send {URL} to team every day", "team", f"send {URL} every day"),
        (f'send {URL} to "team"', "team", f"send {URL}"),
        (f"send {URL} to Feishu and email me", "team post", f"send {URL}"),
        (f"email the headlines of {URL} to ME@example.com", "post", f"send the headlines of {URL}"),
        (f"post new items from {URL} in our Slack channel", "dev", f"post new items from {URL}"),
        ("send Slack's incidents to WeChat", "家", "send Slack's incidents"),
        ("send anything about AI to Slack", "dev", "send anything about AI"),
        (f"send me a summary of {URL} to Ｆｅｉｓｈｕ", "team", f"send me a summary of {URL}"),
        (f"send me what is new at {URL} on Slack", "dev", f"send me what is new at {URL}"),
        ("push the top ten to our Feishu group chat", "team", "push the top ten"),
        ("remind me to drink water on Feishu", "team", "remind me to drink water"),
        ("remind us to stand up, on Slack", "dev", "remind us to stand up"),
        ("remind the team on Slack that retro is near", "dev", "remind the team that retro is near"),
        (f"watch {URL} -> Slack", "dev", f"watch {URL}"),
        ("remind me to stretch via DingTalk", "ops", "remind me to stretch"),
        (f"watch {URL}, desktop notification", "push", f"watch {URL}"),
        ("remind me to stretch with a desktop notification", "push", "remind me to stretch"),
        (f"每天早上8点把 {URL} 的新文章发到飞书群", "team", f"每天早上8点把 {URL} 的新文章"),
        (f"监控{URL}，有更新就通过钉钉通知我", "ops", f"监控{URL}，有更新就通知我"),
        ("每天9点用企业微信提醒我喝水", "家", "每天9点提醒我喝水"),
        ("抓取热榜，并推送到飞书和钉钉群里", "team ops", "抓取热榜"),
        ("抓取热榜，把结果发给team", "team", "抓取热榜"),
        ("降价了就发邮件给我", "post", "降价了就通知我"),
        ("降价了邮件通知我", "post", "降价了通知我"),
        ("提醒我喝水，发到飞书", "team", "提醒我喝水"),
        ("有更新就桌面通知我", "push", "有更新就通知我"),
    ],
)
def test_a_destination_is_found_and_taken_out(furnished, sentence, names, rest):
    named = named_in(furnished, sentence)
    assert (list(named.targets), named.rest) == (names.split(), rest)


@pytest.mark.parametrize(
    "sentence",
    [
        "watch Slack's status page",
        "tell me about outages on Discord",
        "tell me when there are changes to Slack",
        "watch for changes to Discord",
        "send me changes to Slack pricing",
        "send me new posts on Slack",
        "watch https://example.com/send-to-slack?via=discord",
        'tell me when the page says "send to Slack"',
        "tell me about apps acquired by Slack",
        "remind me to post to Slack at 5pm",
        "remind me to email the landlord",
        "remind me to reply to Ann on Slack",
        "send me listings that allow contact by email",
        "new jobs where you apply via email",
        "remind me at 5 to send an email",
        "run when triggered via webhook",
        "save it to my desktop",
        "watch it, no desktop notifications",
        "don't send it to Slack, just tell me here",
        "不要发到飞书，告诉我就行",
        "subscribe to Slack",
        "监控飞书的更新日志",
        "关注钉钉官网有没有新公告",
        "提醒我发邮件给老板",
        "周五提醒我把周报发到飞书",
        "看看谁在微信上发布了新文章",
    ],
)
def test_a_service_that_is_only_mentioned_is_no_target(home, sentence):
    named = named_in(home, sentence)
    assert (named.targets, named.rest) == ((), sentence)


@pytest.mark.parametrize(
    ("sentence", "command"),
    [
        ("send it to Feishu", "target add feishu --kind feishu --url URL"),
        ("发到企业微信", "target add wecom --kind wecom --url URL"),
        ("email me", "target add email --kind email --host"),
        ("send it to Telegram", "target add telegram --kind apprise --url URL"),
    ],
)
def test_a_missing_target_is_refused_with_the_command_that_adds_it(home, sentence, command):
    with pytest.raises(Refusal, match=f"`hexclaw-mcp {command}"):
        named_in(home, sentence)


def test_mail_for_another_address_does_not_go_to_the_usual_one(furnished):
    with pytest.raises(Refusal, match=r"no target for boss@example\.com"):
        named_in(furnished, "email it to boss@example.com")


def test_two_targets_of_a_kind_need_a_name(furnished):
    add_target(furnished, "sales", "feishu", url="http://127.0.0.1:1/other")
    with pytest.raises(NeedsInfo, match="sales or team"):
        named_in(furnished, "send it to Feishu")
    assert named_in(furnished, "send it to the Feishu group sales").targets == ("sales",)


@pytest.mark.parametrize(
    "sentence",
    [
        "watch it and send it to {}",
        "watch it and send it to Feishu: {}",
        "watch it, send to the Feishu webhook {}",
        "watch it, send it to Feishu. The webhook is {}",
        "watch it，发到飞书群{}",
        "watch it，发到飞书，webhook地址是：{}",
    ],
)
def test_a_pasted_url_is_the_target_meant(furnished, sentence):
    lifted = lift(furnished, sentence.format("http://127.0.0.1:1/open-apis/bot/v2/hook/another"))
    named = named_in(furnished, lifted.text, lifted.targets)
    assert (named.targets, named.rest) == ((lifted.targets[0].name,), "watch it")


def test_names_resolve_in_any_case_or_by_kind(furnished):
    assert resolve(furnished, ["Chat", " TEAM ", "wechat", "feishu", "KB"]) == ["chat", "team", "家", "kb"]


def test_a_url_given_as_a_name_is_not_repeated(home):
    with pytest.raises(Refusal, match="target add slack") as refusal:
        resolve(home, [f"http://127.0.0.1:1{PATHS['slack']}"])
    assert "hidden" not in str(refusal.value)


def test_a_mistake_in_config_toml_is_refused_when_that_target_is_used(home):
    (home.path / "config.toml").write_text(
        '[targets.good]\nkind = "WeChat"\nurl = "http://127.0.0.1:1/x"\n[targets.bad]\nkind = "slack"\nurl = "hidden"\n'
    )
    assert target_names(home) == ["chat", "push", "kb", "good", "bad"]
    assert resolve(home, ["wecom"]) == ["good"]
    with pytest.raises(Refusal, match=r"slack target bad\. `url`") as refusal:
        resolve(home, ["bad"])
    assert "hidden" not in str(refusal.value)


def test_any_mix_of_words_gets_an_answer(furnished):
    words = [
        "send",
        "to",
        "me",
        " ",
        " ",
        "Slack",
        "team",
        "and",
        ",",
        "发到",
        "飞书",
        "群",
        '"',
        URL,
        "email",
    ]

    @given(st.lists(st.sampled_from(words)).map("".join))
    def check(sentence):
        named = named_in(furnished, sentence)
        assert set(named.targets) <= {"team", "dev", "post"}
        assert "\0" not in named.rest

    check()
