"""What the product is for, with nothing stood in: a real client, server and detached runner, on the real clock."""

from harness.processes import eventually
from hexclaw_mcp.cli.tour.site import gazette
from hexclaw_mcp.config.home import Home


def test_a_sentence_runs_and_repairs_itself_after_the_client_has_closed(installation):
    def has_delivered(title):
        return Home(installation.path).db.value("SELECT count(*) FROM inbox WHERE instr(content, ?)", [title])

    with gazette() as site:
        with installation.connect() as chat:
            draft = chat.create_job(prompt=f"Every second, tell me what is new on {site.url}")
            job = chat.confirm_job(job=draft["job"]["id"])["job"]["id"]
            runner = installation.runner()

        site.titles.append("渡轮票价五月下调")
        eventually(lambda: has_delivered("渡轮票价五月下调"))
        site.style = "card"
        site.titles.append("The lighthouse reopens as a museum")
        eventually(lambda: has_delivered("The lighthouse reopens"))
        assert installation.runner() == runner

        with installation.connect() as chat:
            results = [message["content"] for message in chat.inbox("result")]
            assert [sum(title in result for result in results) for title in site.titles] == [0] * 6 + [1, 1]
            assert "card" in chat.show_script(job=job)["diff"]
