import pytest

ARTICLE = "<title>Tides</title><article><p>The tide comes in twice a day, and the moon is why it does.</p></article>"


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "plan.md").write_text("# Plan\n\nShip the kettle in March.", encoding="utf-8")
    return folder


def test_folders_urls_and_standard_input_are_added_and_found(cli, site, notes):
    site["/"] = ARTICLE
    added = cli.json("kb", "add", notes, site.url(), "-", "--tag", "Work", input="\ufeff天气\r\n明天下雨".encode())
    assert {it["title"] for it in added["added"]} == {"Plan", "Tides", "天气"}
    assert "Ship the kettle" in cli("kb", "search", "when", "do", "kettles", "ship", "--tag", "work").stdout
    assert cli("kb", "search", "kettle", "--tag", "play").stdout == "Nothing found.\n"


def test_one_bad_file_does_not_stop_the_rest(cli, notes):
    result = cli("kb", "add", notes / "gone.md", notes, code=5)
    assert "Added 1: Plan" in result.stdout and "gone.md" in result.stderr
    assert "not UTF-8" in cli("kb", "add", "-", input=b"\xff\xfe", code=1).stderr


def test_a_long_document_is_shown_whole_exported_and_deleted(cli, tmp_path):
    text = "word " * 10_000 + "end"
    cli("kb", "add", "--text", text, "--title", "Long")
    assert cli("kb", "show", 1).stdout.endswith(f"{text}\n")
    cli("kb", "export", tmp_path / "vault")
    assert (tmp_path / "vault" / "Long (1).md").read_text().endswith(text)
    cli("kb", "delete", 1)
    cli("kb", "show", 1, code=1)


def test_an_unattended_agent_adds_only_what_its_job_may_touch(cli, chat, site, other_site, notes, tmp_path):
    site["/"] = other_site["/"] = ARTICLE
    (tmp_path / "private.md").write_text("Not for the agent.")
    chat.run_job(
        job=chat.start(prompt=f"Analyze {site.url()} into the knowledge base", name="Mine", folders=[str(notes)])
    )
    wake_id = chat.wake_agent_claim()["wake_up"]["id"]
    agent = {"HEXCLAW_WAKE_ID": wake_id}

    for outside in (tmp_path / "private.md", notes / ".." / "private.md", tmp_path, other_site.url()):
        cli("kb", "add", outside, code=1, **agent)
    cli("kb", "add", notes / "plan.md", site.url(), "--text", "A thought", **agent)
    assert [hit["job"] for hit in cli.json("kb", "search", **agent)["results"]] == ["Mine"] * 3
    assert other_site.requests == []
    cli("kb", "delete", 1, code=2, **agent)
    cli("kb", "export", tmp_path / "out", code=2, **agent)
    cli("export", tmp_path / "out", code=1, **agent)
    assert chat.wake_agent_finish(wake_id=wake_id, status="success")["run"]["status"] == "success"
