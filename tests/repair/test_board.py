"""A board whose items are JSON in a comment, read and remembered in the ways that people write."""

import json

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from hexclaw_mcp.web import hooks
from tests.repair.redesign import results, statuses


def items(titles, first, link="https://town.example/p/{}"):
    return [{"id": n, "title": title, "url": link.format(n), "hot": 900 + n} for n, title in enumerate(titles, first)]


OLD = items(["Harbour bridge closes", "Rain expected", "Library opens late", "Mayor visits school", "Tram approved"], 1)
OTHER = items(["Zoo welcomes panda", "Marathon rerouted", "Museum free Sunday", "Ferry strike ends", "Bakery wins"], 11)
SHIFTED = OTHER[:1] + OLD[:4]
OFFERS = ["Cheap flights now", "Buy gold today", "Lose weight fast", "Insure your car", "Learn French"]
NAV = '<nav><a href="/">Home</a><a href="/about">About us</a><a href="/contact">Contact</a></nav>'
contents = pytest.mark.parametrize("now", [OLD, SHIFTED, OTHER], ids=["same", "shifted", "turned over"])


def board(marker, records):
    return f"<html><body>{NAV}<!--{marker}:{json.dumps({'items': records})}--></body></html>"


def listing(records, kind="list"):
    rows = "".join(f'<li id="{x["id"]}"><a href="{x["url"]}">{x["title"]}</a></li>' for x in records)
    return f'<ul class="{kind}">{rows}</ul>'


def markup(records, side=""):
    return f"<html><body>{NAV}{listing(records)}{side}</body></html>"


PATTERN = 'items = json_decode(re_findall(r"<!--data:(.*?)-->", body)[0])["items"]'
ROWS = """rows = select(body, "ul.list li")
first = rows[0]
items = [{"id": int(r["id"]), "title": r["text"], "url": select(r, "a")[0]["href"]} for r in rows]"""
LINKS = """rows = select(body, "{}")
first = rows[0]
items = [{{"id": 100 + n, "title": r["text"], "url": r["href"]}} for n, r in enumerate(rows)]"""
PLAIN = "new = items[:3]"
WATCH = 'new = only_new(items, key = "id")'
KEYWORD = 'new = only_new([x for x in items if "bridge" in x["title"]], key = "id")'
SEEN_LIST = """seen = state_get("seen", [])
new = [x for x in items if x["id"] not in seen]
state_set("seen", seen + [x["id"] for x in new])"""
SEEN_DICT = """seen = state_get("seen", {})
new = [x for x in items if str(x["id"]) not in seen]
state_set("seen", seen | {str(x["id"]): now()["date"] for x in new})"""
SEEN_HASHES = SEEN_DICT.replace('str(x["id"])', 'sha256(str(x["id"]))')
SEEN_QUIETLY = f'is_first = state_get("seen") == None\n{SEEN_DICT}\nnew = [] if is_first else new'
SNAPSHOT = """titles = [x["title"] for x in items]
new = items if titles != state_get("titles") else []
state_set("titles", titles)"""
TITLES = '"\\n".join([x["title"] for x in new])'


@pytest.fixture
def written(site):
    def script(read, pick, data=TITLES):
        return f'body = http_get("{site.url()}")["body"]\n{read}\n{pick}\nemit({{"status": "success", "data": {data}}})'

    return script


@pytest.fixture
def broken(chat, site, written):
    """A job that has read the old board, and then failed three times on `after`."""

    def start(pick, after, read=PATTERN):
        site["/"] = board("data", OLD)
        job = chat.start(written(read, pick), "@daily")
        chat.run_job(job=job)
        chat.inbox()
        site["/"] = after
        for _ in range(3):
            chat.run_job(job=job)
        return job

    return start


def authors(chat, job):
    return [(repair["status"], repair["author"]) for repair in chat.inspect_job(job=job)["repairs"]]


@pytest.mark.parametrize("pick", [PLAIN, WATCH], ids=["plain", "watch"])
@pytest.mark.parametrize(
    ("marker", "link"),
    [
        *((name, "https://town.example/p/{}") for name in ("sponsored", "promo", "related", "banner")),
        ("partners", "https://shop.example/p/{}"),
    ],
)
def test_adverts_with_the_same_fields_are_not_taken(chat, broken, pick, marker, link):
    job = broken(pick, board(marker, items(OFFERS, 90, link)))
    assert (statuses(chat, job), results(chat)) == (["waiting"], [])


CUTS = {
    "split": 'text = body.split("<!--data:")[1].split("-->")[0]',
    "find": 'at = body.find("<!--data:") + len("<!--data:")\ntext = body[at:body.find("-->", at)]',
    "index": 'at = body.index("<!--data:")\ntext = body[at + 9:body.index("-->", at)]',
    "partition": 'MARK = "<!--data:"\ntext = body.partition(MARK)[2].partition("-->")[0]',
    "in": 'text = re_findall("<!--data:(.*?)-->", body)[0] if "<!--data:" in body else ""',
}


@contents
@pytest.mark.parametrize("cut", CUTS)
def test_a_marker_read_as_plain_text_is_mended_by_rule(chat, broken, cut, now):
    after = board("board", now).replace('"items"', '"list"' if now is SHIFTED else '"items"')
    job = broken(WATCH, after, f'{CUTS[cut]}\nitems = json_decode(text)["items"]')
    assert authors(chat, job) == [("accepted", "rule")]
    assert "\n".join(results(chat)) == "\n".join(x["title"] for x in now if x not in OLD)


def test_a_marker_read_as_plain_text_does_not_become_the_adverts(chat, broken):
    job = broken(WATCH, board("promo", items(OFFERS, 90)), f'{CUTS["split"]}\nitems = json_decode(text)["items"]')
    assert statuses(chat, job) == ["waiting"]


def test_a_keyword_watcher_is_mended_on_a_day_with_no_match(chat, site, broken):
    job = broken(KEYWORD, board("board", OTHER))
    assert (authors(chat, job), results(chat)) == ([("accepted", "rule")], [])
    site["/"] = board("board", items(["Old bridge reopens"], 20) + OTHER)
    chat.run_job(job=job)
    assert results(chat) == ["Old bridge reopens"]


@contents
@pytest.mark.parametrize(
    "pick",
    [PLAIN, WATCH, KEYWORD, SEEN_LIST, SEEN_DICT, SEEN_QUIETLY, SNAPSHOT],
    ids=["plain", "watch", "keyword", "list", "dict", "quiet at first", "snapshot"],
)
def test_a_true_repair_is_accepted(broken, written, offer, pick, now):
    broken(pick, markup(now))
    assert offer(written(ROWS, pick)) is None


@pytest.mark.parametrize("pick", [SEEN_DICT, SEEN_HASHES, SEEN_QUIETLY], ids=["dict", "hashes", "quiet at first"])
def test_a_repair_that_remembers_items_by_another_name_is_refused(broken, written, offer, pick):
    broken(pick, markup(SHIFTED))
    assert "sent again" in offer(written(ROWS, pick.replace('x["id"]', 'x["url"]')))


@pytest.mark.parametrize("now", [OLD, OTHER], ids=["same", "turned over"])
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ('"No data found (%d bytes)" % len(body)', "source"),
        ("body[:100]", "source"),
        ("body", "source"),
        ('"No data found in %d rows" % (10 * len(rows))', "none of the page's items"),
    ],
)
def test_a_result_that_is_not_the_data_is_refused(broken, written, offer, now, data, reason):
    broken(PLAIN, markup(now))
    assert reason in offer(written(ROWS, "", data))


@contents
@pytest.mark.parametrize("pick", [PLAIN, WATCH, KEYWORD, SEEN_LIST], ids=["plain", "watch", "keyword", "list"])
def test_a_repair_that_reads_the_navigation_is_refused(broken, written, offer, pick, now):
    broken(pick, markup(now))
    assert "not a repair" in offer(written(LINKS.format("nav a"), pick))


def test_another_list_is_refused_while_the_items_are_still_there(broken, written, offer):
    broken(PLAIN, markup(SHIFTED, listing(items(OFFERS, 90), "more")))
    assert "misses items" in offer(written(LINKS.format(".more a"), PLAIN))


@pytest.mark.parametrize("pick", [KEYWORD.replace("bridge", "tunnel"), 'new = only_new(items[:0], key = "id")'])
def test_a_day_with_no_match_excuses_no_other_filter(broken, written, offer, pick):
    broken(KEYWORD, markup(OTHER))
    assert "now empty" in offer(written(ROWS, pick))


@pytest.mark.parametrize("now", [SHIFTED, OTHER], ids=["shifted", "turned over"])
@pytest.mark.parametrize(("pick", "cut"), [(PLAIN, "1:"), (WATCH, "1:"), (SEEN_LIST, "1:"), (WATCH, ":-1")])
def test_a_repair_that_drops_an_end_of_the_list_is_refused(broken, written, offer, pick, cut, now):
    broken(pick, markup(now))
    assert "misses items" in offer(written(f"{ROWS}[{cut}]", pick))


def test_a_filter_may_pass_over_the_new_top_item(broken, written, offer):
    pick = 'new = only_new([x for x in items if x["id"] < 3], key = "id")'
    broken(pick, markup(SHIFTED))
    assert offer(written(ROWS, pick)) is None


def test_a_repair_may_drop_an_advert_at_the_top(chat, broken, written, offer):
    broken(WATCH, markup(items(OFFERS[:1], 90, "https://shop.example/c?n={}") + SHIFTED))
    assert offer(written(f"{ROWS}[1:]", WATCH)) is None
    assert results(chat) == ["Zoo welcomes panda"]


@pytest.mark.parametrize("pick", [PLAIN, WATCH], ids=["plain", "watch"])
@pytest.mark.parametrize("box", ["<h4>Most read</h4>{}", "<aside>{}</aside>"])
def test_a_list_that_turned_over_beside_a_box_of_its_old_items_is_repaired(broken, written, offer, pick, box):
    broken(pick, markup(OTHER, box.format(listing(OLD, "box"))))
    assert offer(written(ROWS, pick)) is None


@pytest.mark.parametrize("calls", [[1, 2, 3], ["malformed", 2, 3]])
def test_every_call_that_failed_is_run_again_in_order(world, chat, site, written, calls):
    site["/"] = board("data", OLD)
    job = chat.start(written(PATTERN, "", 'items[trigger() or 0]["title"]'), "@webhook")
    with TestClient(Starlette(routes=[hooks.route(world.app)])) as web:
        web.post(chat.job(job)["webhook_url"], json=4)
        site["/"] = board("board", OLD)
        for call in calls:
            web.post(chat.job(job)["webhook_url"], json=call)
    assert results(chat) == [OLD[call]["title"] for call in [4, *calls] if call != "malformed"]
    assert statuses(chat, job) == ["accepted"]
