import socket
import ssl

import pytest
import trustme

from tests.fetch.servers import Proxy, RawSite
from tests.sandbox.conftest import job, run, value  # noqa: F401

NAME = "news.example"


@pytest.fixture
def raw():
    with RawSite() as raw:
        yield raw


@pytest.fixture
def proxy():
    with Proxy() as proxy:
        yield proxy


@pytest.fixture
def named(site, monkeypatch):
    """The site's host under a name that does not look like this machine's. Only this process resolves it."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda name, *rest, **options: resolve(name.replace(NAME, "127.0.0.1"), *rest, **options)
    )
    monkeypatch.setattr("hexclaw_mcp.fetch.failures.has_route", lambda: True)
    return site.host.replace("127.0.0.1", NAME)


@pytest.fixture
def authority(site, tmp_path, monkeypatch):
    """Puts the site behind TLS, and gives the file of its authority, which nobody trusts yet."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    authority, context, path = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), tmp_path / "证书.pem"
    authority.cert_pem.write_to_path(path)
    # The root is sent too: Wine, unlike Windows, accepts a chain whose root it cannot find.
    chain = tmp_path / "chain.pem"
    chain.write_bytes(authority.issue_cert(NAME).private_key_and_cert_chain_pem.bytes() + path.read_bytes())
    context.load_cert_chain(chain)
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    return str(path)
