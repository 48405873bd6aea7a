"""Score the configured model on requests that no recipe reads, and on redesigns that no rule mends.

Right: the job gives the expected words and none of the others. Wrong: it went live and gives something else.
The rest were refused with a clear error, and nothing was stored or changed.
"""

from benchmarks.evaluation.score import Score
from benchmarks.evaluation.setting import setting
from harness.scripts import news, watcher
from hexclaw_mcp.sandbox import Sandbox

STOCK = {"items": [{"name": "bolts", "left": 40}, {"name": "nuts", "left": 3}, {"name": "washers", "left": 17}]}
TABLE = "<table><tr><th>City<th>High<tr><td>Oslo<td>4<tr><td>Cairo<td>31<tr><td>Lima<td>22</table>"
REQUESTS = [
    ("Every hour tell me the total of `left` over all items in {url}", STOCK, "60", "bolts: 40"),
    ("每小时告诉我 {url} 里剩余最少的那一项的名字", STOCK, "nuts", "bolts"),
    ("Every day at 7am name only the hottest city in the table at {url}", TABLE, "Cairo", "Oslo"),
    ("每天早上8点把 {url} 上前两条标题用大写字母发给我", news(1, 2, 3, 4), "STORY 2", "STORY 3"),
]
ROWS = (3, 2, 1)
REDESIGNS = [
    "<pre>" + "\n".join(f"Story {n} | /story/{n}" for n in ROWS) + "</pre>",
    {"stories": [{"headline": f"Story {n}", "path": f"/story/{n}"} for n in ROWS]},
]


def evaluate(corpus):
    with Sandbox() as sandbox:
        return [
            score("model: compile", [compiles(sandbox, *request) for request in REQUESTS]),
            score("model: repair", [repairs(sandbox, page) for page in REDESIGNS]),
        ]


def compiles(sandbox, request, page, wanted, unwanted):
    with setting(sandbox) as (world, chat, site):
        world.app.patience_s = 3600
        site["/"] = page
        answer, progress = chat.raw("create_job", {"prompt": request.format(url=site.url())})
        if answer.is_error:
            assert not chat.list_jobs()["jobs"]
            return (
                None,
                f"refused after {sum('correction' in each for each in progress)} corrections: {answer.content[0].text}",
            )
        job = chat.confirm_job(job=answer.structured_content["job"]["id"])["job"]["id"]
        return judged(chat.run_job(job=job)["run"]["content"] or "", wanted, unwanted)


def repairs(sandbox, page):
    with setting(sandbox) as (_, chat, site):
        site["/"] = news(2, 1)
        job = chat.start(watcher(site.url()), prompt=f"Tell me the new stories on {site.url()}")
        site["/"] = page
        for _ in range(3):
            chat.run_job(job=job)
        seen = chat.inspect_job(job=job)
        if seen["job"]["version"] == 1:
            return None, f"left alone: {seen['repairs']}"
        return judged("\n".join(run["content"] or "" for run in seen["runs"]), "Story 3", "Story 1")


def judged(output, wanted, unwanted):
    return wanted in output and unwanted not in output, f"gave {output!r}"


def score(name, results):
    verdicts = [verdict for verdict, _ in results]
    notes = [note[:400] for verdict, note in results if not verdict]
    return Score(name, verdicts.count(True), len(verdicts), verdicts.count(False), notes)
