import pytest
from hypothesis import given
from hypothesis import strategies as st

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.hosts import host_of, is_granted, is_link_local, is_public, normalise_host
from hexclaw_mcp.core.urls import urls_in
from hexclaw_mcp.fetch import NoAnswer, proxy_for
from hexclaw_mcp.fetch.sockets import reachable


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("HTTPS://Example.COM:443/a", "example.com"),
        ("http://example.com:443/", "example.com:443"),
        ("https://good.com@other.com/", "other.com"),
        ("https://例子.中国/", "xn--fsqu00a.xn--fiqs8s"),
        ("http://[0:0::1]:8080", "[::1]:8080"),
        (" Example.com./news ", "example.com"),
        ("nas.local:8080", "nas.local:8080"),
        ("*", "*"),
    ],
)
def test_a_host_has_one_spelling(text, host):
    assert normalise_host(text) == host


@pytest.mark.parametrize("text", ["", "*.example.com", "file:///etc/passwd", "two words", "a.com:x"])
def test_what_is_not_a_host_is_refused(text):
    with pytest.raises(Refusal, match="is not a host"):
        normalise_host(text)


@pytest.mark.parametrize(
    ("sentence", "urls"),
    [
        ("See https://a.com/?key={secret:KEY_1}&q=1.", ["https://a.com/?key={secret:KEY_1}&q=1"]),
        ("Watch https://a.com/x.", ["https://a.com/x"]),
        ("每天看https://a.com/news的更新，发给我", ["https://a.com/news"]),
        ("看https://a.com/news/有没有更新", ["https://a.com/news/"]),
        ("看（https://a.com/x）、https://b.com。", ["https://a.com/x", "https://b.com"]),
        ("看 https://zh.wikipedia.org/wiki/北京 的变化", ["https://zh.wikipedia.org/wiki/北京"]),
        ("[https://a.com/x](https://a.com/x)", ["https://a.com/x"]),
        ("(see https://a.com/Go_(game))", ["https://a.com/Go_(game)"]),
        ("'https://a.com/?a=1,2',https://b.com", ["https://a.com/?a=1,2", "https://b.com"]),
    ],
)
def test_urls_are_found_in_prose(sentence, urls):
    assert urls_in(sentence) == urls


@given(st.text(alphabet="ab.:/[]()@%1的é "))
def test_every_url_found_has_a_host(text):
    assert all(host_of(url) for url in urls_in(f"http://{text}"))


def test_address_rules():
    assert all(map(is_public, ["8.8.8.8", "198.18.0.1", "2606:4700::1"]))
    assert not any(map(is_public, ["10.0.0.1", "127.0.0.1", "100.64.0.1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]))
    assert all(map(is_link_local, ["169.254.1.1", "::ffff:169.254.1.1", "fe80::1"]))
    assert is_granted("a.com", ["*"]) and not is_granted("localhost:81", ["*"])
    assert not is_granted("a.com:81", ["a.com"])


def test_a_name_is_reached_only_at_allowed_addresses():
    assert reachable("a.com", ["fe80::1", "10.0.0.1"], public_only=False) == ["10.0.0.1"]
    with pytest.raises(NoAnswer, match="link-local"):
        reachable("a.com", ["169.254.1.1"], public_only=False)
    with pytest.raises(NoAnswer, match="no public address"):
        reachable("a.com", ["10.0.0.1"], public_only=True)


def test_which_hosts_go_through_the_proxy():
    variables = {"HTTPS_PROXY": "proxy:3128", "no_proxy": ".corp"}
    assert proxy_for("https", "a.com", variables) == "http://proxy:3128"
    assert not any(proxy_for("https", host, variables) for host in ["wiki.corp", "localhost:81", "[::1]"])
