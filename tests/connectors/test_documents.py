import pickle
from dataclasses import replace

import pytest

from harness.site import Reply
from hexclaw_mcp.config import vault
from hexclaw_mcp.core.outcomes import Secret
from hexclaw_mcp.store import recordings
from tests.connectors.services import Feishu, Yuque, iso

APP = {f"FEISHU_{name.upper()}": value for name, value in Feishu.app.items()}


@pytest.fixture
def yuque(site, clock):
    yuque = Yuque(site, clock)
    for number in range(120):
        yuque.add(f"旧{number}")
    return yuque


@pytest.fixture
def book(watch, yuque):
    def book(edits=False):
        watching = watch(f'yuque_new("{yuque.url}", secret("T"), edits = {edits})', T=yuque.token)
        assert watching.titles() == []
        return watching

    return book


@pytest.fixture
def feishu(site, clock):
    feishu = Feishu(site, clock)
    feishu.add("Old")
    return feishu


@pytest.fixture
def place(watch, site, feishu):
    def place(path):
        keys = ", ".join(f'secret("{name}")' for name in APP)
        watching = watch(f'feishu_new("{site.url(path)}", {keys})', **APP)
        assert watching.titles() == []
        return watching

    return place


def test_a_new_yuque_document_is_told_and_kept_whole(world, chat, site, yuque, start, told):
    vault.set_secret(world.home, "YUQUE_TOKEN", yuque.token, [site.host])
    start(f"每小时看看语雀知识库 {yuque.url} 有没有新文档，保存到知识库")
    yuque.add("周报")
    assert told() == f"周报\n{yuque.url}/s121"
    assert told(2) == ""
    assert "周报的正文" in chat.search_kb(query="周报 正文").text


def test_a_missing_secret_names_the_command(chat, site, yuque):
    refusal = chat.refusal("create_job", prompt=f"每小时看看语雀知识库 {yuque.url} 有没有新文档")
    assert f"`hexclaw-mcp secret set YUQUE_TOKEN --host {site.host}`" in refusal
    assert site.requests == []


def test_a_wrong_secret_is_refused_with_the_command(world, chat, site, yuque):
    vault.set_secret(world.home, "YUQUE_TOKEN", "wrong-0123456789", [site.host])
    refusal = chat.refusal("create_job", prompt=f"每小时看看语雀知识库 {yuque.url} 有没有新文档")
    assert f"secret set YUQUE_TOKEN --host {site.host}" in refusal


def test_a_yuque_draft_is_new_once_published_and_a_like_is_no_edit(yuque, book):
    draft = yuque.add("草稿", status=0)
    plain, edits = book(), book(edits=True)
    draft["status"] = 1
    yuque.documents[0]["updated_at"] = yuque.documents[1]["content_updated_at"] = iso(yuque.stamp())
    assert plain.titles() == ["草稿"]
    assert edits.titles() == ["草稿", "旧1"]


def test_many_new_documents_come_over_several_runs_and_each_is_downloaded_once(site, yuque, book):
    watching = book()
    added = [yuque.add(f"新{number}")["title"] for number in range(120)]
    assert watching.drain() == [added[:50], added[50:100], added[100:]]
    assert sum(not request.query for request in site.requests) == 120


@pytest.mark.parametrize(("status", "cause"), [(429, "rate_limited"), (500, "server_error"), (401, "forbidden")])
def test_a_yuque_failure_has_its_cause(yuque, book, status, cause):
    watching = book()
    yuque.fault = Reply({"status": status, "message": "No"}, status)
    assert watching.run().cause == cause


@pytest.mark.parametrize("path", ["/drive/folder/top", "/wiki/top", "/wiki/space/7"])
def test_a_new_feishu_document_is_found_at_any_depth(feishu, place, path):
    folder = feishu.add("Folder", kind="folder")
    for number in range(210):
        feishu.add(f"Old {number}", folder)
    watching = place(path)
    feishu.add("Plan", folder, "docx")
    assert [(item["title"], item["content"]) for item in watching.items()] == [("Plan", "Text of Plan")]
    assert watching.titles() == []


def test_a_tree_too_large_for_one_run_floods_nobody_and_loses_nothing(feishu, place):
    folders = [feishu.add(f"Folder {number}", kind="folder") for number in range(130)]
    for folder in folders:
        feishu.add("Old", folder)
    watching = place("/drive/folder/top")
    feishu.add("Walked already", folders[0])
    feishu.add("Not walked yet", folders[-1])
    assert sorted(title for _ in range(6) for title in watching.titles()) == ["Not walked yet", "Walked already"]


def test_one_closed_folder_or_document_hides_no_other(feishu, place):
    watching = place("/drive/folder/top")
    feishu.closed = {feishu.add("Closed", kind="folder"), feishu.add("Title only", kind="docx")}
    assert watching.titles() == ["Title only"]
    feishu.closed = {"top"}
    outcome = watching.run()
    assert outcome.cause == "forbidden"
    assert "shared with the app" in outcome.error


def test_one_feishu_document_is_told_at_each_revision(feishu, place):
    watching = place("/docx/top")
    feishu.add("A revision")
    assert watching.drain() == [["Top"]]


@pytest.mark.parametrize(
    ("fault", "cause", "wait"),
    [
        (Reply({"code": 99991400, "msg": "limit"}, 429, {"x-ogw-ratelimit-reset": 52}), "rate_limited", 52),
        (Reply({"code": 99991400, "msg": "limit"}, 400), "rate_limited", 60),
        (Reply({"code": 99991663, "msg": "Invalid access token"}, 400), "server_error", 0),
        (Reply({"code": 10014, "msg": "app secret invalid"}), "forbidden", None),
    ],
)
def test_a_feishu_failure_has_its_cause(feishu, place, fault, cause, wait):
    watching, feishu.fault = place("/wiki/top"), fault
    outcome = watching.run()
    assert (outcome.cause, outcome.retry_after) == (cause, wait)


def test_the_tenant_token_is_stored_nowhere(world, site, feishu, start, told):
    for name, value in APP.items():
        vault.set_secret(world.home, name, value, [site.host])
    start(f"every hour tell me new documents in the Feishu folder {site.url('/drive/folder/top')}")
    feishu.add("Plan")
    assert "Plan" in told()
    runs = [run for (run,) in world.home.db.execute("SELECT id FROM runs")]
    bodies = "".join(exchange.body for run in runs for exchange in recordings.load(world.home.db, run))
    files = b"".join(path.read_bytes() for path in world.home.path.iterdir() if path.is_file())
    assert "tenant_access_token" in bodies
    assert not [key for key in (*feishu.tokens, *APP.values()) if key in bodies or key.encode() in files]


def test_a_script_that_signs_in_by_itself_gets_a_placeholder_that_works_there_only(site, other_site, feishu, watch):
    body = '{"app_id": secret("FEISHU_APP_ID"), "app_secret": secret("FEISHU_APP_SECRET")}'
    url = site.url("/open-apis/auth/v3/tenant_access_token/internal")
    token = f'json_decode(http_post("{url}", {body}, read_only = True)["body"])["tenant_access_token"]'
    urls = [site.url("/open-apis/docx/v1/documents/top"), other_site.url()]
    watching = watch(
        f'[[t, http_get(u, {{"Authorization": "Bearer " + t}})["status"]] for t in [{token}] for u in {urls}]'
    )
    outcome = watching.run(secrets=tuple(Secret(name, value, (site.host,)) for name, value in APP.items()))
    assert ",200]" in outcome.content
    assert feishu.tokens[0].encode() not in pickle.dumps(outcome)
    assert feishu.tokens[0] not in other_site.requests[0].headers["Authorization"]


def test_a_run_can_be_replayed_without_its_secrets(sandbox, feishu, place):
    watching = place("/wiki/top")
    feishu.add("Plan", kind="docx")
    before, live = watching.request, watching.run()
    assert "Plan" in live.content
    assert sandbox.run(replace(before, secrets=(), replay=tuple(live.recording))).content == live.content
