"""No script here makes a request, so a host can be granted without being reached."""

import pytest

from hexclaw_mcp.config import vault

QUIET = 'emit({"status": "success"})\n'
UNUSED = "def unused():\n    {}\n" + QUIET.replace("{", "{{").replace("}", "}}")


@pytest.fixture
def risks(chat):
    def risks(script=QUIET, schedule="@hourly", prompt="Watch the page", **options):
        return chat.create_job(prompt=prompt, schedule=schedule, script=script, **options)["job"]["risks"]

    return risks


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"script": UNUSED.format('http_post("")')}, "POST"),
        ({"script": UNUSED.format('secret("KEY")')}, "the secret KEY"),
        ({"hosts": ["*"]}, "any public host"),
        ({"hosts": ["example.com"], "schedule": "* * * * *"}, "every 60 seconds"),
        ({"hosts": ["example.com"], "script": 'wake_agent("")'}, "others write"),
        ({"hosts": ["localhost:1"], "schedule": "* * * * *"}, "local network"),
        *(({"hosts": [host]}, host) for host in ("192.168.1.9", "[::1]", "my-nas:5000", "nas.local", "nas.home")),
        ({"hosts": ["*"], "prompt": "看看页面"}, "任何公网主机"),
    ],
)
def test_each_risk_is_named_alone(world, risks, options, words):
    vault.set_secret(world.home, "KEY", "0123456789", ["localhost:1"])
    [risk] = risks(**options)
    assert words in risk


def test_an_ordinary_job_has_no_risks(risks):
    assert risks(hosts=["example.com", "[2606:4700::1]"], schedule="*/5 * * * *") == []
    assert risks(UNUSED.format('http_post("", read_only = True)')) == []


def test_a_folder_is_named(risks, tmp_path):
    [risk] = risks(None, mode="agent", folders=[str(tmp_path)])
    assert str(tmp_path) in risk


@pytest.mark.parametrize(("schedule", "tokens"), [("@daily", "150,000"), ("* * * * *", "3,600,000")])
def test_the_likely_tokens_count_at_most_one_wake_up_an_hour(model, risks, schedule, tokens):
    [risk] = risks('wake_agent("")', schedule)
    assert tokens in risk
