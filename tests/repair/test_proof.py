"""Candidates that run without an error, offered by an agent, and whether each is a repair."""

import pytest

from harness.scripts import SILENT
from harness.site import Reply
from tests.repair.redesign import NEW, TITLES, page, redesigned, results, script

GUARD = 'if "|" not in body: fail("no rows")'
FROZEN = f'[{{"text": t, "href": ROOT + "/story/%d" % (n + 1)}} for n, t in enumerate({TITLES[1:5]})]'


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"read": 'select(body, "h2 a", allow_empty = True)'}, "silences"),
        ({"read": 'select(body, "h2 a")'}, "silences"),
        ({"read": "[]", "first": GUARD}, "silences"),
        ({"tell": "pass"}, "silences"),
        ({"read": NEW.replace("body)", "body, allow_empty = True)")}, "blank page"),
        ({"read": FROZEN, "first": GUARD}, "written in the script"),
        ({"read": NEW.replace("m[1]", '""')}, "'text' in each item"),
        ({"tell": 'return {"status": "success", "data": text}'}, "used to be a dict, and is now text"),
        ({"tell": 'return {"status": "success", "data": {"title": "News", "content": str(None)}}'}, "None in place"),
        ({"key": 'key = "text"'}, "sent again"),
        ({"read": NEW.replace("/story/", "/s/")}, "sent again"),
        ({"key": 'key = "href", scope = "v2"'}, "Keep the scope"),
        ({"key": 'key = lambda s: ROOT + "/story/1"'}, "same for different items"),
        ({"read": 'select(body, "nav a")', "key": 'key = "href"'}, "misses items"),
        ({"read": f"{NEW}[1:2]"}, "misses items"),
    ],
)
def test_a_list_watchers_false_repair_is_refused(chat, site, watch, redesign, offer, changes, reason):
    job = watch()
    redesign()
    assert reason in offer(script(site, **{"read": NEW} | changes))
    assert (chat.job(job)["version"], results(chat)) == (1, [])


def test_a_list_that_has_wholly_turned_over_is_repaired(chat, site, watch, redesign, offer):
    watch()
    redesign(redesigned(5, 4))
    assert offer(script(site, NEW)) is None
    assert results(chat) == ["Bakery wins prize\nNew tram line"]


def test_an_old_item_left_in_a_sidebar_is_not_a_missed_one(site, watch, redesign, offer):
    watch()
    redesign(redesigned(5, 4, 3) + f"<aside>Most read: {TITLES[1]}</aside>")
    assert offer(script(site, NEW)) is None


def test_a_script_that_takes_the_top_of_a_list_is_repaired(chat, site, watch, redesign, offer):
    watch(read='select(body, "h2 a")[:2]')
    redesign(redesigned(5, 4, 3, 2, 1))
    assert offer(script(site, f"{NEW}[:2]")) is None


def test_a_filter_with_nothing_to_tell_today_is_repaired(chat, site, watch, redesign, offer):
    tell = 'return {"status": "success", "data": [s["text"] for s in stories if "Storm" in s["text"]]}'
    watch(tell=tell)
    redesign(redesigned(4, 3))
    assert offer(script(site, NEW, tell=tell)) is None
    assert results(chat) == []


def test_a_repair_of_the_pages_behind_a_list_must_deliver_them(chat, site, watch, redesign):
    def telling(css):
        story = 'http_get(stories[0]["href"])["body"]'
        return f'return {{"status": "success", "data": select({story}, "{css}")[0]["text"]}}'

    site["/story/3"], site["/story/4"] = "<p>Open till nine.</p>", "<pre>It runs from May.</pre>"
    job = watch(tell=telling("p"))
    chat.run_job(job=job)
    redesign(page(4, 3, 2, 1))
    answer = {"wake_id": chat.wake_agent_claim()["wake_up"]["id"], "status": "success"}
    assert "reports none" in chat.refusal("wake_agent_finish", **answer, script=script(site, tell="pass"))
    chat.wake_agent_finish(**answer, script=script(site, tell=telling("pre")))
    assert results(chat) == ["It runs from May."]


def test_records_that_the_site_has_wrapped_keep_their_shape(chat, site, redesign, offer):
    def reading(path, records, record):
        return f"""
records = json_decode(http_get("{site.url(path)}")["body"])["{records}"]
new = only_new(records, key = lambda item: {record}["id"])
emit({{"status": "success", "data": [{record}["title"] for item in new]}})
"""

    site["/news"] = {"posts": [{"id": 1, "title": TITLES[1]}]}
    chat.start(reading("/news", "posts", "item"))
    site["/v2"] = {"edges": [{"node": {"id": 2, "title": TITLES[2]}}]}
    redesign(Reply("Moved to /v2", 404))
    assert offer(reading("/v2", "edges", 'item["node"]')) is None
    assert results(chat) == [TITLES[2]]


def test_a_repair_must_still_store_its_documents(site, watch, redesign, offer):
    watch(tell='kb_ingest("News", text, ROOT)')
    redesign()
    assert "what kb_ingest gets" in offer(script(site, NEW))


@pytest.mark.parametrize(
    ("body", "answer", "reason"),
    [
        (redesigned(4, 3, 2, 1), "# PAGE_IS_EMPTY", "not empty"),
        (page(), f"# PAGE_IS_EMPTY\n{SILENT}", "miss items that return"),
        (Reply("Gone", 404), "# PAGE_IS_EMPTY", "404"),
    ],
    ids=["redesigned", "silenced", "missing"],
)
def test_a_false_ruling_that_the_page_is_empty_is_refused(watch, redesign, offer, body, answer, reason):
    watch()
    redesign(body)
    assert reason in offer(answer)


def price_watcher(site, read, get="price", put="price"):
    return f"""
body = http_get("{site.url("/news")}")["body"]
price = {read}
was = state_get("{get}")
state_set("{put}", price)
emit({{"status": "success", "data": "Now %s, was %s" % (price, was) if was and was != price else None}})
"""


IN_CENTS = 'int(re_findall(r"cents=(\\d+)", body)[0])'
IN_DOLLARS = f'"$%d" % ({IN_CENTS} // 100)'


@pytest.fixture
def shop(chat, site, redesign):
    def redesigned_at(cents):
        site["/news"] = '<h1>Kettle</h1><b class="price">$129</b>'
        chat.run_job(job=chat.start(price_watcher(site, 'select(body, ".price")[0]["text"]'), "0 9 * * *"))
        redesign(f"<h1>Kettle</h1><script>cents={cents}</script>")

    return redesigned_at


@pytest.mark.parametrize(("cents", "told"), [(12900, []), (9900, ["Now $99, was $129"])])
def test_a_price_watcher_keeps_its_state_through_a_repair(chat, site, shop, offer, cents, told):
    shop(cents)
    assert offer(price_watcher(site, IN_DOLLARS)) is None
    assert results(chat) == told


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"read": IN_CENTS}, "used to be text, and is now a number"),
        ({"read": f"str({IN_CENTS} // 100)"}, "Store it as before"),
        ({"read": 'select(body, "h1")[0]["text"]'}, "a figure"),
        ({"read": '"$129"'}, "silences"),
        ({"read": f'"$129" if {IN_CENTS} else ""'}, "written in the script"),
        ({"get": "cost", "put": "cost"}, "state_set('price'"),
        ({"get": "cost"}, "stays silent"),
    ],
)
def test_a_price_watchers_false_repair_is_refused(site, shop, offer, changes, reason):
    shop(12900)
    assert reason in offer(price_watcher(site, **{"read": IN_DOLLARS} | changes))


AS_ITEMS = 'return {"status": "success", "data": {"items": [{"title": s["text"], "link": s["href"]} for s in stories]}}'


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({}, None),
        ({"key": 'key = "text"'}, "would be sent again"),
        ({"read": NEW + "[:1]"}, "misses items"),
        ({"read": NEW + "[1:]"}, "misses items"),
        ({"tell": AS_ITEMS.replace(', "link": s["href"]', "")}, "No item has the field 'link'"),
        ({"tell": AS_ITEMS.replace('s["text"]', 's["href"]')}, "The field 'title' used to be like"),
    ],
)
def test_a_script_that_emits_items_is_judged_by_them(site, watch, redesign, offer, changes, why):
    watch(tell=AS_ITEMS)
    redesign()
    refusal = offer(script(site, **{"read": NEW, "tell": AS_ITEMS} | changes))
    assert why in refusal if why else refusal is None
