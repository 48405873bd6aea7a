"""Repair by rule, on recordings of the real sandbox."""

import json

import pytest

from hexclaw_mcp.outcomes import RunRequest
from hexclaw_mcp.repair.case import Case
from hexclaw_mcp.repair.rules import mend

WORDS = "river council budget harbour school bridge museum winter market railway garden library".split()


def title(number):
    return " ".join(WORDS[(number * step + step) % 12] for step in (1, 5, 7, 2)).capitalize() + f" report {number}"


def records(numbers, id="id", name="title", link="url"):
    return [{id: 1000 + n, name: title(n), link: f"/story/{n}", "author": WORDS[n % 3], "views": n * 7} for n in numbers]


def page(main, side=""):
    links = "".join(f'<li><a href="/{word}">{word.title()}</a></li>' for word in WORDS[:6])
    return (
        f"<html><head><title>Gazette</title></head><body><nav><ul>{links}</ul></nav>"
        f"<main><h1>Latest</h1>{main}<p>More in print</p></main><div>{side}</div><footer>Contact us</footer></body></html>"
    )


ROW = '<li class="story"><h2 class="title"><a href="/story/{n}">{title}</a></h2><span class="date">2027-01-{n:02}</span></li>'


def stories(numbers, row=ROW, around='<ul class="news">{}</ul>'):
    return around.format("".join(row.format(n=n, title=title(n)) for n in numbers))


OLD, SHIFTED, OTHER = range(1, 9), range(3, 11), range(11, 19)
contents = pytest.mark.parametrize("numbers", [OLD, SHIFTED, OTHER], ids=["same", "shifted", "turned over"])


@pytest.fixture
def repair(site, sandbox):
    """The repaired `body` of a script, given the page before and after."""

    def repair(body, before, after):
        head = f'page = http_get("{site.url()}")["body"]\n'
        tail = '\nemit({"status": "success"})\n'
        request = RunRequest(head + body + tail, now=0, mode="dry", hosts=(site.host,))
        recordings = []
        for content in (before, after):
            site["/"] = content
            outcome = sandbox.run(request)
            assert recordings or outcome.status == "success", outcome.error
            recordings.append(tuple(outcome.recording))
        script = mend(Case(None, request.script, "", request, recordings[0], 0, recordings[1], ""), sandbox)
        return script and script.removeprefix(head).removesuffix(tail)

    return repair


@contents
def test_a_renamed_marker_and_key(repair, numbers):
    script = """\
data = json_decode(re_findall(r'(?s)<!--s-data:(.*?)-->', page)[0])
titles = [item["title"] for item in only_new(data["cards"][0]["content"], key = "id")]"""
    before = page("<!--s-data:%s-->" % json.dumps({"cards": [{"content": records(OLD)}]}))
    after = page("<!--app-state:%s-->" % json.dumps({"cards": [{"content": records(numbers, name="word")}]}))
    assert repair(script, before, after) == script.replace("s-data", "app-state").replace('"title"', '"word"')


@contents
def test_a_renamed_class(repair, numbers):
    script = """only_new(select(page, 'ul.news h2.title > a'), key = "href")"""
    after = page(stories(numbers).replace('"title"', '"headline"'))
    assert repair(script, page(stories(OLD)), after) == script.replace("h2.title", "h2.headline")
