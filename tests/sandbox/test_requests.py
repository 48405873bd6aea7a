import base64
import gzip
import html
import json
import socket
import ssl
from datetime import datetime
from ipaddress import ip_address
from urllib.parse import quote, quote_plus

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from harness.site import Reply
from hexclaw_mcp.core.outcomes import RunRequest, Secret
from hexclaw_mcp.fetch import failures

TOKEN = 'k3y/+"&= 9Zq~é'
POST = 'http_post("SITE/", {"b": 1, "a": "中"})\nemit({"status": "success"})'


def moved(url, status=302, **headers):
    return Reply("", status, {"Location": url, **headers})


def self_signed(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=site")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2099, 1, 1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(private + certificate.public_bytes(Encoding.PEM))
    return path


def drip(site):
    while not site.closing.wait(0.05):
        yield b"x"


def test_a_page_is_unpacked_and_decoded(site, value):
    site["/"] = Reply(
        gzip.compress("镕".encode("gbk")),
        200,
        {"Content-Type": "text/html; charset=gb2312", "Content-Encoding": "gzip"},
    )
    assert value('http_get("SITE/")["body"]') == "镕"
    assert site.requests[0].headers["User-Agent"].startswith("Mozilla")


def test_a_response_past_the_limit_is_refused_not_cut(site, run):
    site["/"] = Reply(gzip.compress(bytes(33 << 20)), 200, {"Content-Encoding": "gzip"})
    outcome = run('http_get("SITE/")')
    assert outcome.cause == "limit" and "32 MiB" in outcome.error


@pytest.mark.parametrize("mode", ["live", "trial"])
def test_a_redirect_cannot_leave_the_grant_for_a_private_host(site, other_site, run, mode):
    site["/"] = moved(other_site.url())
    outcome = run('fail(http_get("SITE/")["error_kind"])', mode=mode, hosts=(site.host, "*"))
    assert (outcome.cause, outcome.refused, other_site.requests) == ("not_granted", [other_site.host], [])


def test_a_name_for_loopback_is_not_public(site, run):
    url = site.url().replace("127.0.0.1", "2130706433")
    assert run(f'fail(http_get("{url}")["error"])', hosts=("*",)).cause == "not_granted"
    assert not site.requests


def test_cookies_last_one_run_and_are_not_recorded(site, run):
    site["/"], site["/in"] = moved("/in", **{"Set-Cookie": "id=c00kie"}), Reply("", 200, {"Set-Cookie": "b=c00kie"})
    assert "c00kie" not in repr(run('print(http_get("SITE/"))'))
    run('http_get("SITE/in")')
    assert [r.headers["Cookie"] for r in site.received("/in")] == ["id=c00kie", None]


def test_a_monitor_sees_why_there_was_no_answer(site, value):
    site["/"] = lambda _: Reply(drip(site))
    assert value('http_get("SITE/", timeout_s = 0.2)["error_kind"]') == "timeout"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        assert value(f'http_get("http://{host}")["error_kind"]', hosts=(host,)) == "connect"


def test_a_certificate_is_checked_against_those_of_the_moment(site, value, tmp_path, monkeypatch):
    site["/"], pem = "secure", self_signed(tmp_path / "site.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    assert value(f'http_get("https://{site.host}")["error_kind"]') == "tls"
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    assert value(f'http_get("https://{site.host}")["body"]') == "secure"


@pytest.mark.parametrize(("routed", "kind"), [(True, "dns"), (False, "offline")])
def test_a_missing_name_is_told_from_a_missing_network(monkeypatch, routed, kind):
    monkeypatch.setattr(failures, "has_route", lambda: routed)
    assert failures.explain(socket.gaierror(), "a.com").kind == kind


def test_a_dripping_server_ends_the_run_at_its_timeout(site, run):
    site["/"] = lambda _: Reply(drip(site))
    outcome = run('http_get("SITE/")\nemit({"status": "success"})', timeout_s=0.3)
    assert outcome.cause == "timeout" and "0.3 s" in outcome.error


def test_the_proxy_of_the_moment_is_used_but_never_for_loopback(site, other_site, value, monkeypatch):
    site["/"], other_site["/"] = "direct", "proxied"
    assert value('http_get("SITE/")["body"]') == "direct"
    monkeypatch.setenv("HTTP_PROXY", other_site.url())
    assert value('http_get("SITE/")["body"]') == "direct"
    host = site.host.replace("127.0.0.1", "2130706433")  # The same site, by a name that is not known as loopback.
    assert value(f'http_get("http://{host}/")["body"]', hosts=(host,)) == "proxied"


@pytest.mark.parametrize("options", [{"mode": "trial"}, {"mode": "dry"}, {"replay": ()}])
def test_a_rehearsal_stops_at_a_post(site, run, options):
    outcome = run(POST, may_post=True, **options)
    assert (outcome.status, outcome.posted, site.requests) == ("held", False, [])
    assert site.url() in outcome.content and "中" in outcome.content


def test_a_post_needs_confirmation_unless_it_only_reads(site, run):
    assert run(POST).status == "error" and not site.requests
    outcome = run('http_post("SITE/", form = {"q": "中"}, encoding = "gbk", read_only = True)', mode="trial")
    assert (site.requests[0].body, outcome.posted) == (b"q=%D6%D0", False)


def test_a_post_is_recorded_before_it_is_sent_and_known_after_a_crash(site, sandbox):
    script = POST.replace("SITE", site.url("")) + '\nx = "x" * 2000000000'
    request, seen = RunRequest(script, 0, hosts=(site.host,), may_post=True), []
    refused = sandbox.submit(request, lambda: 1 / 0).result()
    assert (refused.status, refused.posted, site.requests) == ("error", False, [])
    outcome = sandbox.submit(request, lambda: seen.append(len(site.requests))).result()
    assert (outcome.cause, outcome.posted, seen) == ("limit", True, [0])
    assert site.requests[0].json() == {"b": 1, "a": "中"}


def test_a_secret_reaches_its_host_in_every_position(site, run):
    script = 'k = secret("K")\nhttp_post("SITE/?k=" + url_encode(k), json_encode([k]), {"X": k}, read_only = True)'
    run(script, secrets=(Secret("K", TOKEN, (site.host,)),))
    sent = site.requests[0]
    assert [sent.query["k"], sent.json()[0], sent.headers["X"].encode("latin-1").decode()] == [TOKEN] * 3


@pytest.mark.parametrize(
    "encode",
    [str, quote, quote_plus, json.dumps, html.escape]
    + [lambda text, p=prefix: base64.b64encode((p + text).encode()).decode() for prefix in ("", "a:", "bob:")],
)
def test_an_echoed_secret_is_seen_nowhere(site, run, encode):
    echo = encode(TOKEN)
    site["/"] = Reply(echo, 401, {"X-Echo": echo})
    outcome = run('r = http_get("SITE/")\nprint(r)\nfail(r["body"])', secrets=(Secret("K", TOKEN, (site.host,)),))
    exchange = outcome.recording[0]
    for text in (outcome.error, outcome.logs[0], exchange.body, exchange.headers["x-echo"]):
        assert "hexclaw-secret-k" in text and echo[6:-4] not in text


def test_another_host_never_gets_a_secret(site, other_site, run):
    site["/"] = lambda r: moved(other_site.url(f"/?k={r.query['k']}"), 307, **{"Set-Cookie": f"k={r.query['k']}"})
    script = 'http_post("SITE/?k=" + secret("K"), secret("K"), {"X-Key": secret("K")}, read_only = True)'
    run(script, hosts=(site.host, other_site.host), secrets=(Secret("K", "t0ken-1", (site.host,)),))
    (arrived,) = other_site.requests
    assert "X-Key" not in arrived.headers
    assert "t0ken" not in f"{arrived.query}{arrived.headers}{arrived.body}"


def test_fetch_gets_one_page(site, sandbox):
    site["/"], site["/new"] = moved("/new"), "here"
    exchange = sandbox.fetch(site.url())
    assert (exchange.body, exchange.final_url) == ("here", site.url("/new"))
    assert sandbox.fetch(site.url(), hosts=[]).error_kind == "not_granted"
