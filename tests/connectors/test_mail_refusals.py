"""What mail services say when they refuse a login."""

import ssl

import pytest
import trustme

from hexclaw_mcp.core.outcomes import RunRequest, Secret
from tests.fetch.servers import Server

QQ = (
    "Login fail. Account is abnormal, service is not open, password is incorrect, login frequency limited, "
    "or system is busy."
)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (QQ, "forbidden"),
        ("Wrong password. Try again later", "forbidden"),
        ("Login frequency limited", "rate_limited"),
        ("[UNAVAILABLE] Temporary failure of the password database", "server_error"),
    ],
)
def test_a_refusal_that_may_mean_a_wrong_password_is_reported_as_one(sandbox, tmp_path, monkeypatch, words, cause):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    class Refusing(Server):
        def talk(self, connection):
            with context.wrap_socket(connection, server_side=True) as secure:
                secure.sendall(b"* OK ready\r\n")
                for line in secure.makefile():
                    tag, command, *_ = line.split()
                    said = f"{tag} NO {words}" if command == "LOGIN" else f"* CAPABILITY IMAP4rev1\r\n{tag} OK done"
                    secure.sendall(f"{said}\r\n".encode())

    with Refusing() as server:
        script = f'mail_new("{server.host}", "me@example.com", secret("IMAP_ME"))'
        secrets = (Secret("IMAP_ME", "hidden", (server.host,)),)
        outcome = sandbox.run(RunRequest(script, 0, hosts=(server.host,), secrets=secrets))
    assert outcome.cause == cause and words in outcome.error
