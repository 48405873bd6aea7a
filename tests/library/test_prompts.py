import pytest
from mcp.shared.exceptions import MCPError

OUTLOOK = """\
---
description: The outlook for a city, 天气展望
arguments:
  - name: city
    description: where you are
  - name: days
    default: 3
---
Every day at 7am, summarize {{ days }} days of weather in {{city}}
"""


def offered(chat):
    return {prompt.name: prompt for prompt in chat.portal.call(chat.client.list_prompts).prompts}


def filled(chat, name, **arguments):
    return chat.portal.call(chat.client.get_prompt, name, arguments).messages[0].content.text


@pytest.mark.parametrize(
    "saved",
    [
        OUTLOOK,
        OUTLOOK.replace("\n", "\r\n").encode("utf-8-sig"),
        OUTLOOK.encode("utf-16"),
        OUTLOOK.encode("gb18030"),
        "\n" + OUTLOOK.replace("---\n", "--- \n").replace("description", "Description"),
        OUTLOOK.replace("- name: city\n    description:", "city:").replace("- name: days", "days:"),
    ],
)
def test_a_file_that_is_added_later_is_offered_however_it_was_saved(chat, write, saved):
    assert list(offered(chat)) == ["work_through_wake_ups"]
    write("prompts/outlook.md", saved)
    prompt = offered(chat)["outlook"]
    assert prompt.description == "The outlook for a city, 天气展望"
    assert [(it.name, it.description, it.required) for it in prompt.arguments] == [
        ("days", None, False),
        ("city", "where you are", True),
    ]
    assert filled(chat, "outlook", city="{{days}}") == "Every day at 7am, summarize 3 days of weather in {{days}}"
    with pytest.raises(MCPError, match="needs city"):
        filled(chat, "outlook")


@pytest.mark.parametrize(
    ("typed", "ending"),
    [
        ("/outlook city=Oslo", "3 days of weather in Oslo"),
        (" /Outlook City=New York days=5", "5 days of weather in New York"),
        ("／outlook city＝“a=b” for my kids", "3 days of weather in a=b for my kids"),
        ("/outlook briefly city = 'St John's'", "3 days of weather in St John's briefly"),
        ("/cron add /outlook city=Oslo", "3 days of weather in Oslo"),
    ],
)
def test_a_saved_prompt_is_a_request_with_its_schedule_and_routing(chat, write, typed, ending):
    write("prompts/outlook.md", OUTLOOK)
    job = chat.create_job(prompt=typed)["job"]
    assert (job["prompt"], job["schedule"], job["mode"]) == (
        f"Every day at 7am, summarize {ending}",
        "0 7 * * *",
        "agent",
    )


@pytest.mark.parametrize(
    ("typed", "question"),
    [
        ("/outlook days=2", "needs city=… (where you are)"),
        ("/outlook town=Oslo", "no argument town"),
        ("/outlok city=Oslo", "Saved are: /outlook"),
    ],
)
def test_what_is_missing_is_asked_for(chat, write, typed, question):
    write("prompts/outlook.md", OUTLOOK)
    job = chat.start(prompt="Summarize my day")
    for answer in (chat.create_job(prompt=typed), chat.update_job(job=job, prompt=typed)):
        assert answer["status"] == "needs_info"
        assert question in answer["questions"][0]
    assert [job["prompt"] for job in chat.list_jobs()["jobs"]] == ["Summarize my day"]


def test_a_prompt_that_was_pasted_with_hard_spaces_reads_the_same(chat, write):
    write("prompts/outlook.md", "Every day at 7am, summarize the weather in {{ city }}".replace(" ", "\xa0"))
    job = chat.create_job(prompt="/outlook city=Oslo")["job"]
    assert (job["prompt"][-4:], job["schedule"], job["mode"]) == ("Oslo", "0 7 * * *", "agent")


def test_a_key_in_an_argument_is_lifted_like_any_other(chat, write, site):
    write("prompts/digest.md", "Every day at 7am, summarize {{site}}")
    site["/"] = "<p>Text</p>"
    draft = chat.create_job(prompt=f"/digest site={site.url()}?api_key=0123456789abcdef0123")
    assert draft["job"]["secrets"]
    assert "0123456789abcdef" not in str(draft)


def test_a_prompt_that_is_the_request_is_not_attached_as_well(write, wake):
    write("prompts/garden-diary.md", "Summarize my garden diary")
    assert "<prompt" not in wake("/garden-diary")["prompt"]
    assert '<prompt name="garden-diary">' in wake("Review the diary of my garden")["prompt"]


def test_the_command_line_finds_and_attaches(installation):
    (prompts := installation.path / "prompts").mkdir(parents=True)
    (prompts / "tone.md").write_text("Be kind.")
    assert "prompt:tone  Be kind." in installation.cli("kb", "search", "--tag", "prompt").stdout
    added = installation.cli("add", "Every day at 9am, summarize my day", "--attach", "tone", "--yes", "--json")
    assert '"prompt:tone"' in added.stdout
