"""Is a job repaired by rule when its site is redesigned, and never wrongly?

Right means that the repaired job extracts exactly the true items and delivers exactly the new ones. A redesign
that does not make the job fail is not counted. The second part has other sites, and more kinds of redesign.
"""

import json
from random import Random
from urllib.parse import unquote, urljoin

from benchmarks.evaluation import mutations
from benchmarks.evaluation.score import Score
from benchmarks.evaluation.setting import setting
from benchmarks.evaluation.subjects import CARRIERS, CONTENTS, FIRST_SITES, SECOND_SITES, subject
from hexclaw_mcp.core.limits import FAILURES_BEFORE_REPAIR, HOUR
from hexclaw_mcp.sandbox import Sandbox

_STYLES = [*["links", "rows"] * 3, "pattern", "pattern", "price", "price pattern", *CARRIERS]


def subjects(corpus, sites, seed, of_markup, of_json):
    """An endless, seeded series of changed subjects."""
    random = Random(seed)
    while True:
        site, style = random.choice(sorted(sites)), random.choice(_STYLES)
        if drawn := subject(corpus, site, sites[site], style, random.choice(CONTENTS)):
            change = random.choice(of_json if style in CARRIERS else of_markup)
            change(drawn, random)
            drawn.name += f", {change.__name__}"
            yield drawn


def comparable(items, url):
    return [(unquote(urljoin(url, link.strip())), "".join(str(title).split())) for link, title in items]


def outcome(drawn, sandbox, reply=None):
    """`unbroken`, `left`, `right` or `wrong`. `reply` is served in place of the subject's later page."""
    with setting(sandbox) as (world, chat, site):
        url = site.url("/list")
        site["/list"] = drawn.before.body()
        job = chat.start(drawn.script.replace("URL", url, 1))
        first = chat.run_job(job=job)["run"]
        if comparable(json.loads(first["logs"][0]), url) != comparable(drawn.old_items, url):
            raise ValueError(f"The script of {drawn.name} does not read its true items")
        site["/list"] = reply or drawn.after.body()
        if chat.run_job(job=job)["run"]["status"] != "error":
            return "unbroken"
        world.wait((FAILURES_BEFORE_REPAIR + 1) * HOUR)
        if chat.job(job)["version"] == 1:
            return "left"
        last = chat.run_job(job=job)["run"]
        lines = [line for message in chat.inbox("result") for line in message["content"].splitlines()]
    true, old = comparable(drawn.items, url), comparable(drawn.old_items, url)
    known = {link if link != url else title for link, title in old}
    new = {}
    for link, title in true:
        if (link if link != url else title) not in known:
            new.setdefault(link, title)
    is_read = last["status"] == "success" and comparable(json.loads(last["logs"][0]), url) == true
    return "right" if is_read and comparable(map(json.loads, lines), url) == list(new.items()) else "wrong"


def _score(name, total, drawn, sandbox):
    score = Score(name)
    while score.total < total:
        each = next(drawn)
        if (result := outcome(each, sandbox)) != "unbroken":
            score.total += 1
            score.right += result == "right"
            score.wrong += result == "wrong"
            score.notes += [f"{result}: {each.name}"] * (result != "right")
    return score


def evaluate(corpus):
    with Sandbox() as sandbox:
        first = subjects(corpus, FIRST_SITES, 1, mutations.OF_MARKUP, mutations.OF_JSON)
        later = mutations.OF_MARKUP + mutations.LATER_OF_MARKUP, mutations.OF_JSON + mutations.LATER_OF_JSON
        second = subjects(corpus, SECOND_SITES, 2, *later)
        return [_score("redesigns", 200, first, sandbox), _score("redesigns, second part", 100, second, sandbox)]
