"""A news page, a redesign of it that no rule can mend, and scripts for both."""

import json

from harness.model_server import writes

HOUR, DAY = 3600, 86400
RECHECKS = 7 * 60
TITLES = ["", "Harbour reopens", "Storm expected", "Library extends hours", "New tram line", "Bakery wins prize"]


def page(*numbers):
    stories = "".join(f'<article><h2><a href="/story/{n}">{TITLES[n]}</a></h2></article>' for n in numbers)
    return f'<html><title>News</title><nav><a href="/about">About us</a></nav><main>{stories}</main></html>'


def redesigned(*numbers):
    """The list has moved from markup into lines of text, and its links are gone."""
    rows = "\n".join(f"{n}|{TITLES[n]}" for n in numbers)
    return f'<html><title>News</title><nav><a href="/about">About us</a></nav><textarea>\n{rows}\n</textarea></html>'


OLD = 'select(body, "h2 a")'
NEW = '[{"text": m[1], "href": ROOT + "/story/" + m[0]} for m in re_findall(r"(\\d+)\\|(.+)", body)]'
TELL = 'return {"status": "success", "data": {"title": "News", "content": text}}'


def script(site, read=OLD, key='key = "href"', tell=TELL, first=""):
    return f"""\
ROOT = {json.dumps(site.url(""))}

def run():
    resp = http_get("{site.url("/news")}")
    if resp["status"] != 200:
        return {{"status": "error", "error": "HTTP %d" % resp["status"]}}
    body = resp["body"]
    {first}
    stories = only_new({read}, {key})
    if stories:
        text = "\\n".join([story["text"] for story in stories])
        {tell}
    return {{"status": "success"}}

emit(run())
"""


def mended(site, **changes):
    return writes(script(site, NEW, **changes))


def statuses(chat, job):
    """Oldest first."""
    return [repair["status"] for repair in chat.inspect_job(job=job)["repairs"]][::-1]


def results(chat):
    return [message["content"] for message in chat.inbox("result")]
