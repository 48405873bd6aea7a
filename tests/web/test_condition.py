"""The card and the page say when jobs would stop or are held up, and can start them at login."""

import sys

import pytest
from mcp.types import Implementation

from harness.scripts import HELLO
from hexclaw_mcp.config.install.services import service_for
from tests.managers import stand_in
from tests.test_results import TWO_SOURCES, damage_the_jobs_table
from tests.web.host import Host
from tests.web.test_page import MARKUP, follow, press

LANGUAGES = [("en-US", "Start at login", "Turn off"), ("zh-CN", "登录时启动", "取消自启")]


@pytest.fixture
def managers(browser, tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("The stand-in programs are Linux's")
    return stand_in(tmp_path, monkeypatch)


@pytest.fixture(params=["card", "page"])
def show(request, new_tab, chat):
    def show(locale="en-US"):
        tab = new_tab(locale=locale)
        if request.param == "card":
            return Host(tab, chat).show("create_job", {"locale": locale}, prompt="Greet me hourly", script=HELLO)
        tab.goto(request.getfixturevalue("served").page_url)
        return tab

    return show


@pytest.mark.parametrize(("locale", "on", "off"), LANGUAGES)
def test_a_click_starts_jobs_at_login_and_another_undoes_it(managers, show, home, expect, locale, on, off):
    shown = show(locale)
    press(shown, on)
    expect(shown.get_by_role("button", name=off)).to_be_visible()
    assert service_for(home.path).is_installed and "--user restart" in managers.read_text()
    press(shown, off)
    expect(shown.get_by_role("button", name=on)).to_be_visible()
    assert not service_for(home.path).is_installed


def test_a_system_that_refuses_the_service_is_quoted(managers, show, expect, monkeypatch):
    monkeypatch.setenv("FAIL", "No bus")
    shown = show()
    press(shown, "Start at login")
    expect(shown.get_by_text("No bus")).to_be_visible()
    expect(shown.get_by_role("button", name="Start at login")).to_be_visible()


def test_a_trouble_of_the_home_is_a_banner(show, home, expect):
    (home.path / "runner.trouble").write_text(f"Jobs are held up. {MARKUP}")
    expect(show().get_by_role("alert")).to_have_text(f"Jobs are held up. {MARKUP}")


def test_an_open_page_tells_of_a_damaged_database(served, new_tab, home, chat, expect):
    chat.start(HELLO, name="Greeter")
    page = new_tab()
    page.goto(served.page_url)
    expect(page.get_by_text("Greeter")).to_be_visible()
    damage_the_jobs_table(home)
    expect(page.get_by_role("alert")).to_contain_text("malformed")
    (home.path / "runner.trouble").write_text("Jobs are held up.")
    expect(page.get_by_role("alert").first).to_have_text("Jobs are held up.")


def test_a_job_with_a_failing_source_does_not_look_healthy(served, new_tab, chat, expect):
    chat.run_job(job=chat.start(TWO_SOURCES, name="Two"))
    page = new_tab()
    page.goto(served.page_url)
    expect(page.locator(".job .pill")).to_have_text("Partly failing")
    expect(page.locator(".job")).to_contain_text("https://example.com/feed: PLANTED outage")
    follow(page, "Two")
    expect(page.locator(".heading .pill")).to_have_text("Partly failing")
    expect(page.locator(".notice")).to_contain_text("PLANTED outage")


def test_the_card_works_in_a_host_that_is_sent_the_text_alone(world, new_tab, expect):
    with world.connect(client_info=Implementation(name="Visual Studio Code", version="1")) as chat:
        card = Host(new_tab(), chat).show("create_job", prompt="Greet me hourly", script=HELLO)
        press(card, "Confirm and start")
        expect(card.locator(".pill")).to_have_text("Active")
        expect(card.locator(".notice")).to_have_count(1)
