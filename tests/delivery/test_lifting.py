import pytest

from hexclaw_mcp.config import vault
from hexclaw_mcp.delivery import lift, target_names
from tests.delivery.conftest import PATHS, add_target

HOST = "http://127.0.0.1:1"
KEY = "a1B2c3D4e5F6g7H8i9J0k1"


@pytest.mark.parametrize("kind", ["feishu", "wecom", "dingtalk", "discord", "slack"])
@pytest.mark.parametrize("sentence", ["send to {}.", "发到{}，谢谢", "发到{}这个群", 'http_post("{}")', "(<{}>)"])
def test_a_pasted_webhook_url_becomes_a_name(home, kind, sentence):
    lifted = lift(home, sentence.format(HOST + PATHS[kind]))
    [target] = lifted.targets
    assert (target.kind, target.options) == (kind, {"url": HOST + PATHS[kind]})
    assert (lifted.text, lifted.secrets) == (sentence.format(target.name), ())


@pytest.mark.parametrize("words", ["POST it to the webhook ", "发到 webhook ", "send to my Webhook URL: "])
def test_any_url_called_a_webhook_is_one(home, site, send, words):
    site["/in"] = "ok"
    lifted = lift(home, f"watch https://example.com/a and {words}{site.url('/in')}")
    assert target_names(home) == ["chat", "push", "kb"]
    lifted.save(home)
    send(to=[lifted.targets[0].name])
    assert lifted.text == f"watch https://example.com/a and {words}{lifted.targets[0].name}"
    assert len(site.received("/in")) == 1


@pytest.mark.parametrize(
    ("words", "secret"),
    [
        (" with secret {}", KEY),
        (", signing secret: {}", KEY),
        (' (the secret is "{}")', KEY),
        ("，签名密钥是{}", KEY),
        (" 加签：{}", "SEC" + "ab" * 32),
        ("\n{}", "SEC" + "ab" * 32),
    ],
)
def test_a_signing_secret_goes_with_its_url(home, words, secret):
    lifted = lift(home, f"send to {HOST}{PATHS['dingtalk']}{words.format(secret)}")
    assert lifted.targets[0].options == {"url": HOST + PATHS["dingtalk"], "secret": secret}
    assert lifted.text == f"send to {lifted.targets[0].name}"


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://API.example.com/v1?q=a&api_key={}&n=1", "api.example.com"),
        ("https://example.com:8443/?apiKey={}", "example.com:8443"),
        ("https://example.com:443/?key={}#top", "example.com"),
        ("https://example.com/w?city=北京&appid={}", "example.com"),
        ("https://example.com/feed?private_token={}", "example.com"),
        ("https://ann:{}@example.com/feed", "example.com"),
        ("https://{}@example.com/feed", "example.com"),
    ],
)
def test_a_key_in_a_url_becomes_a_secret_for_that_host(home, url, host):
    lifted = lift(home, f"watch {url.format(KEY)}, daily")
    [secret] = lifted.secrets
    assert (secret.value, secret.hosts) == (KEY, (host,))
    assert lifted.text == f"watch {url.format(f'{{secret:{secret.name}}}')}, daily"
    assert lift(home, lifted.text).secrets == ()
    lifted.save(home)
    assert vault.secrets(home, [secret.name]) == (secret,)
    assert KEY not in repr(lifted)


def test_a_telegram_bot_token_is_a_secret(home):
    lifted = lift(home, f"{HOST}/bot123456:{KEY}/getUpdates")
    assert lifted.secrets[0].value == f"123456:{KEY}"
    assert lifted.text == f"{HOST}/bot{{secret:{lifted.secrets[0].name}}}/getUpdates"


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com/?key=title&keyword=python3-release-notes",
        f"https://example.com/?page_token={KEY}&pageToken={KEY}&sort_key={KEY}",
        "https://example.com/?token=ETH&appid=730",
        'http_get("https://example.com/?api_key=" + secret("K"))',
        'http_get("https://example.com/?api_key=%s" % secret("K"))',
        'http_get("https://example.com/?api_key={}".format(secret("K")))',
        "watch the webhook docs at https://example.com/api/webhooks/guide for the secret Santa2027",
        "https://example.com:8080/@ann",
    ],
)
def test_ordinary_urls_are_left_alone(home, text):
    lifted = lift(home, text)
    assert (lifted.text, lifted.targets, lifted.secrets) == (text, (), ())


def test_pasting_again_gives_the_same_names_and_changes_nothing(home):
    text = f"send https://example.com/?token={KEY} to {HOST}{PATHS['slack']}"
    first = lift(home, text)
    first.save(home)
    name = first.secrets[0].name
    vault.set_secret(home, name, "rotated", ["example.com"])
    again = lift(home, text)
    again.save(home)
    assert again.text == first.text
    assert vault.secrets(home, [name])[0].value == "rotated"
    assert len(target_names(home)) == 4
    assert lift(home, text.replace(KEY, KEY + "x")).secrets[0].name != name


def test_the_url_of_an_existing_target_gives_its_name(home):
    add_target(home, "team", "feishu", url=HOST + PATHS["feishu"], secret=KEY)
    assert lift(home, f"send to {HOST}{PATHS['feishu']}").text == "send to team"
