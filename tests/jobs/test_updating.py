import pytest

from harness.scripts import HELLO, SILENT, news, watcher

GOODBYE = HELLO.replace("hello", "goodbye")
COUNTER = 'n = state_get("n", 0) + 1\nstate_set("n", n)\nemit({"status": "success", "data": "%d" % n})'


def test_what_is_omitted_is_kept_state_too(chat):
    job = chat.start(COUNTER, schedule="0 9 * * 1-5", name="Count", timeout_s=20, catch_up=True)
    chat.run_job(job=job)
    before = chat.job(job)
    after = chat.update_job(job="count", script=COUNTER.replace("%d", "#%d"))
    assert after["status"] == "updated"
    assert after["job"] == before | {"version": 2}
    assert chat.run_job(job=job)["run"]["content"] == "#2"


def test_a_bare_time_changes_only_the_time_of_day(chat):
    job = chat.start(HELLO, schedule="0 9 * * 1-5")
    updated = chat.update_job(job=job, schedule="10:30am")["job"]
    assert (updated["schedule"], updated["next_runs"][0]) == ("30 10 * * 1-5", "2027-01-04T10:30:00+00:00")


def test_a_new_prompt_moves_the_schedule_only_if_it_states_one(chat):
    job = chat.start(HELLO, schedule="0 9 * * *")
    assert chat.update_job(job=job, prompt="Greet me kindly")["job"]["schedule"] == "0 9 * * *"
    assert chat.update_job(job=job, prompt="Greet me every day at 6pm")["job"]["schedule"] == "0 18 * * *"
    assert chat.update_job(job=job, prompt="Greet me twice a day")["status"] == "needs_info"


def test_a_prompt_that_names_another_page_needs_another_script(chat, site):
    job = chat.start(HELLO)
    assert chat.update_job(job=job, prompt=f"Weigh {site.url()}")["status"] == "needs_script"
    assert chat.job(job)["prompt"] == "Watch the page"


def test_a_failed_update_changes_nothing(world, chat):
    job = chat.start(HELLO)
    before = chat.job(job)
    assert "boom" in chat.refusal(
        "update_job", job=job, name="Other", schedule="@daily", script=f'fail("boom")\n{HELLO}'
    )
    assert chat.job(job) == before
    world.wait(3600)
    assert [message["content"] for message in chat.inbox()] == ["hello"]


def test_every_version_is_kept_and_can_be_rolled_back_to(chat):
    job = chat.start(HELLO)
    chat.update_job(job=job, script=GOODBYE)
    assert f"-{HELLO}\n+{GOODBYE}" in chat.show_script(job=job)["diff"]
    chat.update_job(job=job, version=1)
    shown = chat.show_script(job=job)
    assert (shown["script"], shown["version"]) == (HELLO, 3)
    assert [version["author"] for version in shown["versions"]] == ["caller", "caller", "rollback"]
    assert chat.show_script(job=job, version=2)["script"] == GOODBYE
    assert "1 to 3" in chat.refusal("update_job", job=job, version=9)


@pytest.mark.parametrize("addition", ["host", "hosts", "folder", "target", "post", "agent", "secret"])
def test_an_update_that_adds_authority_waits_whole_for_confirmation(world, chat, site, tmp_path, addition):
    site["/"] = "ok"
    job = chat.start(HELLO, deliver=["chat"], hosts=[site.host] if addition in ("post", "secret") else [])
    change = {
        "host": {"script": f'http_get("{site.url()}")\n{GOODBYE}'},
        "hosts": {"hosts": ["*"]},
        "folder": {"folders": [str(tmp_path)]},
        "target": {"deliver": ["chat", "push"]},
        "post": {"script": f'http_post("{site.url()}")\n{GOODBYE}'},
        "agent": {"script": 'wake_agent("x")'},
        "secret": {"script": f'http_get("{site.url("/?api_key=abcdef123456")}")\n{GOODBYE}'},
    }[addition]
    answer = chat.update_job(job=job, name="Renamed", **change)
    assert answer["status"] == "draft"
    assert len(answer["job"]["pending"]["adds"]) == 1
    assert answer["job"]["name"] != "Renamed"
    world.wait(3600)
    assert [message["content"] for message in chat.inbox()] == ["hello"]

    confirmed = chat.confirm_job(job=job)["job"]
    assert (confirmed["name"], confirmed["pending"]) == ("Renamed", None)
    assert chat.inspect_job(job=job)["decisions"][0]["detail"] == answer["job"]["pending"]["adds"][0]


def test_a_later_edit_builds_on_the_update_that_waits_and_a_pause_leaves_it_waiting(chat):
    job = chat.start(HELLO)
    chat.update_job(job=job, hosts=["*"], script=GOODBYE)
    assert chat.update_job(job=job, paused=True)["job"]["status"] == "paused"
    assert chat.update_job(job=job, name="Other")["status"] == "draft"
    confirmed = chat.confirm_job(job=job)
    assert (confirmed["job"]["name"], confirmed["job"]["hosts"], confirmed["script"]) == ("Other", ["*"], GOODBYE)


def test_taking_back_what_an_update_added_ends_its_wait(chat):
    job = chat.start(HELLO)
    chat.update_job(job=job, hosts=["*"])
    answer = chat.update_job(job=job, hosts=[])
    assert (answer["status"], answer["job"]["pending"], answer["job"]["hosts"]) == ("updated", None, [])


def test_a_rewording_keeps_a_schedule_that_was_changed_since(chat):
    job = chat.start(HELLO, None, "Every day at 9am say hello")
    chat.update_job(job=job, schedule="7am")
    assert chat.update_job(job=job, prompt="Every day at 9am say hello politely")["job"]["schedule"] == "0 7 * * *"


def test_an_edit_of_the_key_repeats_nothing_and_loses_nothing(world, chat, site):
    site["/news"] = news(*range(30))
    job = chat.start(watcher(site.url("/news")))
    site["/news"] = news(*range(31))
    chat.update_job(job=job, script=watcher(site.url("/news")).replace('key = "href"', 'key = "text"'))
    world.wait(3600)
    assert [message["content"] for message in chat.inbox()] == ["Story 30"]


def test_pointing_a_script_at_another_page_brings_no_flood(world, chat, site):
    site["/news"], site["/other"] = news(1), news(*range(100, 150))
    job = chat.start(watcher(site.url("/news")))
    chat.update_job(job=job, script=watcher(site.url("/other")))
    site["/other"] = news(*range(100, 151))
    world.wait(3600)
    assert [message["content"] for message in chat.inbox()] == ["Story 150"]


def test_a_renamed_jobs_documents_are_found_by_either_name(chat):
    chat.run_job(job=chat.start(HELLO, name="Old"))
    chat.update_job(job="Old", name="New")
    assert [
        len(chat.search_kb(query=query, job=name)["results"]) for name in ("Old", "New") for query in ("", "hello")
    ] == [1] * 4


def test_lists_replace(chat):
    job = chat.start(HELLO, hosts=["example.com", "example.org"])
    updated = chat.update_job(job=job, hosts=["EXAMPLE.org"], deliver=["kb"])
    assert updated["status"] == "updated"
    assert [updated["job"][key] for key in ("hosts", "deliver", "alert_to", "version")] == [
        ["example.org"], ["kb"], ["chat"], 1,
    ]  # fmt: skip


def test_the_trial_of_an_edit_does_not_use_up_what_is_new(world, chat, site):
    site["/news"] = news(1)
    job = chat.start(watcher(site.url("/news")))
    site["/news"] = news(2, 1)
    assert chat.update_job(job=job, script="# edited\n" + watcher(site.url("/news")))["trial"]["content"] == "Story 2"
    world.wait(3600)
    assert [message["content"] for message in chat.inbox()] == ["Story 2"]


def test_a_paused_job_misses_nothing_on_record_and_resumes_from_now(world, chat):
    job = chat.start(HELLO)
    chat.update_job(job=job, paused=True)
    world.wait(5 * 3600 + 60)
    assert chat.update_job(job=job, paused=False)["job"]["next_runs"][0] == "2027-01-04T14:00:00+00:00"
    assert chat.runs(job) == []


def test_a_done_job_given_a_new_time_runs_again(world, chat):
    job = chat.start(HELLO, schedule="in 20 minutes")
    world.wait(1200)
    assert chat.job(job)["status"] == "done"
    assert chat.update_job(job=job, schedule="in 20 minutes")["job"]["status"] == "active"
    world.wait(1200)
    assert len(chat.inbox()) == 2


def test_a_deleted_job_stops_and_its_documents_stay(world, chat):
    job = chat.start(HELLO, name="Greeter")
    world.wait(3600)
    chat.delete_job(job=job)
    world.wait(3600)
    assert len(chat.inbox()) == len(chat.search_kb(job="Greeter")["results"]) == 1
    assert "No job" in chat.refusal("inspect_job", job=job)


def test_an_ambiguous_name_is_refused_with_the_ids(chat):
    ids = [chat.start(script, name="Twin") for script in (HELLO, SILENT)]
    refusal = chat.refusal("delete_job", job="twin")
    assert all(job in refusal for job in ids)
