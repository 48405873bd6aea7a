import pytest

from tests.web.test_page import MARKUP, follow, press


@pytest.fixture
def page(served, new_tab):
    page = new_tab()
    page.goto(served.page_url)
    follow(page, "Agent")
    return page


def test_the_persona_is_edited_and_an_edit_made_elsewhere_is_kept(page, home, chat, expect):
    soul = home.path / "SOUL.md"
    for text in ("Be brief.", "Be brief and dry."):
        page.get_by_label("Text").fill(text)
        press(page, "Save")
        expect(page.get_by_text("Saved.")).to_be_visible()
        press(page, "Close")
        assert soul.read_text() == text
    soul.write_text("Written in an editor.")
    chat.ingest_kb(content="This makes the page refresh.")
    page.get_by_label("Text").fill("Mine.")
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text("changed or deleted elsewhere")
    expect(page.get_by_label("Text")).to_have_value("Mine.")
    assert soul.read_text() == "Written in an editor."


def test_a_memory_is_added_changed_and_deleted(page, chat, expect):
    follow(page, "Memories")
    press(page, "New memory")
    page.get_by_label("Text").fill(f"Acme is a rival. {MARKUP}")
    press(page, "Save")
    follow(page, MARKUP)
    page.get_by_label("Text").fill("Acme is a partner.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".item h3")).to_have_text(["Acme is a partner."])
    assert [hit["tags"] for hit in chat.search_kb(query="acme")["results"]] == [["memory"]]
    follow(page, "partner")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_text("None yet")).to_be_visible()


def test_a_prompt_and_a_skill_are_made_found_and_deleted(page, home, expect):
    follow(page, "Prompts")
    press(page, "New prompt")
    page.get_by_role("textbox", name="Name").fill("每日 摘要")
    press(page, "Save")
    expect(page.locator(".item code")).to_have_text("site=…")
    follow(page, "/每日-摘要")
    expect(page.locator(".card")).to_contain_text(str(home.path / "prompts" / "每日-摘要.md"))
    follow(page, "Skills")
    press(page, "New skill")
    page.get_by_role("textbox", name="Name").fill("Release Notes")
    page.get_by_label("Text").fill("---\nname: \ndescription: Use when: releasing\n---\nGroup by kind.")
    press(page, "Save")
    expect(page.locator(".item .notice")).to_contain_text("not valid YAML")
    assert "name: release-notes\n" in (home.path / "skills/release-notes/SKILL.md").read_text()
    page.get_by_role("searchbox").fill("zebra")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("searchbox").fill("releases")
    follow(page, "release-notes")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_text("None yet")).to_be_visible()
    assert list((home.path / "skills").iterdir()) == []


@pytest.mark.parametrize("kind", ["prompt", "skill"])
def test_a_name_stays_inside_its_folder_and_replaces_nothing(served, home, kind):
    assert served.post("save_entry", kind=kind, name="first", text="Kept", revision="").is_success
    for name in ("../SOUL", "a/b", "a\\b", "..", "", "C:x", "nul", "x" * 65, "cron", "First"):
        assert served.post("save_entry", kind=kind, name=name, text="x", revision="").status_code == 400, name
    assert served.post("delete_entry", kind=kind, name="first", revision="stale").status_code == 400
    assert [file.read_text() for file in home.path.rglob("*.md")] == ["Kept"]


def test_a_memory_that_was_changed_elsewhere_is_not_overwritten(served, chat):
    first = chat.ingest_kb(title="Rivals", content="Acme", source="notes", tags=["memory"])["id"]
    second = chat.ingest_kb(title="Rivals", content="Initech", source="notes")["id"]
    assert "elsewhere" in served.post("save_memory", title="Rivals", content="Mine", replaces=first).text
    assert "empty" in served.post("save_memory", title="", content="", replaces=second).text
    assert [hit["snippet"] for hit in chat.search_kb(tags=["memory"])["results"]] == ["Initech"]


@pytest.mark.parametrize(
    ("tab", "new"), [("Persona", ""), ("Memories", "New memory"), ("Prompts", "New prompt"), ("Skills", "New skill")]
)
def test_every_editor_takes_real_keys(page, expect, tab, new):
    follow(page, tab)
    if new:
        press(page, new)
    page.get_by_label("Text").click()
    for key in ("ControlOrMeta+a", "H", "i", "x", "Backspace", "Enter", "!"):
        page.keyboard.press(key)
    expect(page.get_by_label("Text")).to_have_value("Hi\n!")
    if new:
        page.keyboard.press("Shift+Tab")
        page.keyboard.type("mine")
        expect(page.locator(".card input")).to_have_value("mine")
