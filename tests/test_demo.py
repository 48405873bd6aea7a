import time

import anyio

from hexclaw_mcp.cli.tour.site import gazette
from hexclaw_mcp.cli.tour.steps import Tour


def test_the_demo_shows_a_job_made_run_repaired_and_searched_without_touching_the_users_home(installation):
    demo = installation.cli("demo")
    assert demo.returncode == 0, demo.stderr
    after_trial = demo.stdout.partition("\n2. ")[2]
    assert "Council approves" not in after_trial
    assert after_trial.partition("\n5. ")[0].count("The lighthouse reopens") == 1
    assert "+++ version 2" in after_trial
    assert "Ferry fares fall" in after_trial.partition("\n5. ")[2]
    assert "Tokens spent: 0." in after_trial
    assert not installation.path.exists()


def test_the_demo_finishes_when_a_slow_run_skips_ticks(installation):
    said = []
    with gazette() as site:
        page = site.page

        def slow_at_the_first_tick():
            if said[-1].startswith("\n2. ") and site.page is not page:
                site.page = page
                time.sleep(3.5)
            return page()

        site.page = slow_at_the_first_tick
        anyio.run(Tour(site, installation.path, said.append).run)
    assert said[-1] == "\nTokens spent: 0."
