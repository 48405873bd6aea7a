import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hexclaw_mcp.config import vault
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.hosts import host_of
from hexclaw_mcp.core.outcomes import Secret


def test_nothing_sensitive_is_readable_on_disk(home):
    variables = {"ANTHROPIC_API_KEY": "hidden", "HTTPS_PROXY": "http://me:hidden@proxy:8080", "LANG": "C"}
    vault.save_environment(home, {"STALE": "1"})
    vault.save_environment(home, variables)
    vault.set_secret(home, "TOKEN", "hidden", ["example.com"])
    assert vault.saved_environment(home) == variables
    assert vault.secrets(home, ["TOKEN"]) == (Secret("TOKEN", "hidden", ("example.com",)),)
    assert not any(b"hidden" in file.read_bytes() for file in home.path.iterdir())
    if sys.platform != "win32":
        assert (home.path / vault.KEY_FILE).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "url",
    [
        "HTTPS://API.Example.com/v1?a=b",
        "http://a.b:8080",
        "https://a.b.:443/",
        "http://[::1]:9",
        "http://例子.中国",
    ],
)
def test_hosts_are_spelled_as_requests_spell_them(url):
    assert vault.host_in(url) == vault.host_in(host_of(url)) == host_of(url)


@pytest.mark.parametrize(
    ("name", "value", "hosts"), [("a b", "v", ["a.b"]), ("A", "", ["a.b"]), ("A", "v", []), ("A", "v", ["*"])]
)
def test_a_bad_secret_is_refused(home, name, value, hosts):
    with pytest.raises(Refusal):
        vault.set_secret(home, name, value, hosts)
    assert vault.secret_hosts(home) == {}


def test_an_unknown_secret_is_refused_with_the_command(home):
    with pytest.raises(Refusal, match="hexclaw-mcp secret set TOKEN --host HOST"):
        vault.secrets(home, ["TOKEN"])


def test_first_writers_at_the_same_moment_agree_on_one_key(home):
    names = [f"S{number}" for number in range(8)]
    assert vault.secret_hosts(home) == {}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: vault.set_secret(home, name, name, ["a.b"]), names))
    assert [secret.value for secret in vault.secrets(home, names)] == names


def test_a_lost_key_is_explained_and_the_secret_can_be_set_again(home):
    vault.set_secret(home, "TOKEN", "old", ["a.b"])
    (home.path / vault.KEY_FILE).unlink()
    with pytest.raises(Refusal, match=r"vault\.key is missing.*secret set TOKEN"):
        vault.secrets(home, ["TOKEN"])
    assert vault.secret_hosts(home) == {"TOKEN": ("a.b",)}
    vault.set_secret(home, "TOKEN", "new", ["a.b"])
    assert vault.secrets(home, ["TOKEN"])[0].value == "new"


def test_an_idle_runner_loads_no_heavy_library(home):
    vault.save_environment(home, {"HTTPS_PROXY": "http://proxy:8080"})
    program = f"""
import pathlib, sys
from hexclaw_mcp import delivery
from hexclaw_mcp.config import home, vault
home = home.Home(pathlib.Path({str(home.path)!r}))
vault.saved_environment(home), vault.secrets(home, [])
delivery.target_names(home), delivery.Courier(home).step()
print({{"httpx", "apprise", "cryptography", "smtplib"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
