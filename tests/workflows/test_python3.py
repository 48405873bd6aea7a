import pytest

from harness.processes import eventually, has_ended
from tests.systems import WINDOWS

HOUR = 3600


@pytest.fixture
def python(world, chat):
    world.configure("python3_engine = true")
    return lambda script, **options: chat.start(script, runtime="python3", **options)


def test_it_is_off_unless_it_is_set_and_stops_when_it_is_unset(world, chat, python):
    job = python('emit({"status": "success"})')
    world.configure("")
    assert "python3_engine" in chat.run_job(job=job)["run"]["error"]
    assert "python3_engine" in chat.refusal("create_job", prompt="x", schedule="@daily", script="1", runtime="python3")


def test_nothing_runs_before_confirmation_and_each_edit_needs_another(world, chat, python, tmp_path):
    def marks(name):
        return f'open({str(tmp_path / name)!r}, "a").write("x")\nemit({{"status": "success"}})'

    draft = chat.create_job(prompt="Mark", schedule="@hourly", script=marks("first"), runtime="python3")
    job = draft["job"]["id"]
    assert draft["trial"]["status"] == "held"
    assert "not a sandbox" in draft["job"]["risks"][0]
    assert chat.run_job(job=job, dry_run=True)["run"]["status"] == "held"
    assert chat.try_script(script=marks("first"), job=job)["run"]["status"] == "held"
    assert not (tmp_path / "first").exists()

    chat.confirm_job(job=job)
    assert chat.update_job(job=job, script=marks("second"))["status"] == "draft"
    world.wait(HOUR)
    assert ((tmp_path / "first").read_text(), (tmp_path / "second").exists()) == ("x", False)
    chat.confirm_job(job=job)
    assert chat.update_job(job=job, version=1)["status"] == "draft"
    assert "keeps its runtime" in chat.refusal("update_job", job=job, runtime="starlark")


@pytest.mark.parametrize(
    "script",
    [
        'print("note")\nemit({"status": "success", "data": {"title": "T", "content": "你好"}})',
        """print("note")\nprint('{"status": "success", "data": {"title": "T", "content": "你好"}}')""",
    ],
)
def test_a_result_is_emitted_or_printed(chat, python, script):
    run = chat.run_job(job=python(script))["run"]
    assert (run["title"], run["content"], run["logs"][0]) == ("T", "你好", "note")
    assert [message["content"] for message in chat.inbox()] == ["你好"]


def test_state_is_kept_only_by_a_run_that_succeeds_and_no_repair_is_tried(world, chat, python, model):
    job = python(
        'n = state_get("n", 0) + 1\nstate_set("n", n)\nassert n < 3, n\nemit({"status": "success", "data": str(n)})'
    )
    world.wait(6 * HOUR)
    assert [run["content"] or run["error"] for run in chat.runs(job)] == ["1", "2"] + ["line 3: AssertionError: 3"] * 4
    assert model.requests == []
    assert len(chat.inbox("alert")) == 1


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("while True: pass", "time limit"),
        ("x = bytearray(2**30)", "memory limit"),
        ("import os; os._exit(7)", "code 7"),
        ("raise SystemExit(2)", "exited with 2"),
        ("print('no result')", "neither called emit"),
        ("emit({'status': 'fine'})", "emit needs"),
        ("emit({'status': 'success', 'data': 'x' * 2**21})", "1 MiB"),
    ],
)
def test_a_script_past_a_limit_or_without_a_result_fails_clearly(chat, python, script, cause):
    assert cause in chat.run_job(job=python(script, timeout_s=2))["run"]["error"]


def test_its_environment_is_an_allowlist_and_its_children_end_with_it(chat, python, model):
    job = python("""
import os, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
emit({"status": "success", "data": {"title": str(child.pid), "content": " ".join(os.environ)}})
""")
    run = chat.run_job(job=job)["run"]
    assert "PATH" in run["content"]
    assert "ANTHROPIC" not in run["content"]
    assert "HEXCLAW" not in run["content"]
    eventually(lambda: has_ended(int(run["title"])), 10)


def test_bad_syntax_is_refused_with_its_line(chat, python):
    assert "line 2" in chat.refusal("create_job", prompt="x", schedule="@daily", script="x = 1\nif", runtime="python3")


@pytest.mark.parametrize(("zone", "offset"), [("Asia/Kolkata", "+0530"), ("America/Lima", "-0500"), ("UTC", "+0000")])
def test_its_local_time_is_that_of_the_jobs_zone(chat, python, zone, offset):
    script = """
from datetime import datetime, timezone
ahead = datetime.fromtimestamp(1.8e9).replace(tzinfo=timezone.utc) - datetime.fromtimestamp(1.8e9, timezone.utc)
emit({"status": "success", "data": datetime.now(timezone(ahead)).strftime("%z")})
"""
    assert chat.run_job(job=python(script, timezone=zone))["run"]["content"] == offset


def test_a_python3_that_only_offers_to_install_one_is_passed_over(chat, python, tmp_path, monkeypatch):
    stub = tmp_path / ("python3.bat" if WINDOWS else "python3")
    stub.write_text("@exit 9009" if WINDOWS else "#!/bin/sh\nexit 1")
    stub.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert chat.run_job(job=python('emit({"status": "success", "data": "ran"})'))["run"]["content"] == "ran"
