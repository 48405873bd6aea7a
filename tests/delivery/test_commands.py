import json

import pytest
from click.testing import CliRunner

from hexclaw_mcp.cli.secret import secret
from hexclaw_mcp.cli.target import target
from hexclaw_mcp.config import vault
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.delivery import targets
from tests.delivery.conftest import PATHS


@pytest.fixture
def run(home):
    def run(group, words, stdin=None):
        result = CliRunner().invoke(group, words.split(), input=stdin, obj=home, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


def test_a_target_is_added_from_standard_input_tested_and_removed(site, run):
    site[PATHS["feishu"]] = {"code": 0}
    run(target, "add team --secret -", f"{site.url(PATHS['feishu'])}\r\nhidden\r\n")
    assert {"name": "team", "kind": "feishu", "source": "stored"} in json.loads(run(target, "list --json"))
    assert "hidden" not in run(target, "list") + run(target, "test TEAM")
    assert "sign" in site.requests[0].json()
    run(target, "remove team")
    assert "team" not in run(target, "list")


def test_a_failed_test_shows_the_answer(site, run):
    run(target, f"add team --kind webhook --url {site.url('/nowhere')}")
    with pytest.raises(Refusal, match="HTTP 404"):
        run(target, "test team")


def test_an_email_password_comes_from_standard_input(home, run):
    run(
        target,
        "add mail --host 127.0.0.1 --user me@example.com --to a@example.com --to b@example.com",
        "pw\n",
    )
    mail = targets.load(home, "mail")
    assert (mail.password, mail.to) == ("pw", ["a@example.com", "b@example.com"])


def test_a_relative_path_means_the_current_folder(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(target, "add notes --path notes.md")
    monkeypatch.chdir(tmp_path.parent)
    run(target, "test notes")
    assert "notes works" in (tmp_path / "notes.md").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("add CHAT --path /a", "already a target"),
        ("add a --kind fax", "no kind fax"),
        ("add a --url http://127.0.0.1:1/in", "--kind webhook"),
        ("add a --kind slack --url nonsense", "`url`: must be one whole URL"),
        ("add a --kind apprise --url nonsense://x", "Apprise URL"),
        ("add a --kind email --host h", "`to`"),
        ("remove push", "built in"),
        ("remove nobody", "no target"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(home, run, words, cause):
    with pytest.raises(Refusal, match=cause):
        run(target, words)
    assert vault.target_kinds(home) == {}


def test_a_secret_is_set_listed_and_removed(home, run):
    run(secret, "set TOKEN --host API.example.com --host localhost:81", "\ufeffhidden\r\n")
    assert vault.secrets(home, ["TOKEN"])[0].value == "hidden"
    assert json.loads(run(secret, "list --json")) == [{"name": "TOKEN", "hosts": ["api.example.com", "localhost:81"]}]
    assert "hidden" not in run(secret, "list")
    run(secret, "remove TOKEN")
    assert "No secrets" in run(secret, "list")
