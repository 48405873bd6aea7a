from harness.scripts import news, watcher
from tests.keys.conftest import KEY


def test_a_login_in_a_url_grants_that_host_alone(chat, site):
    site["/"] = news(1)
    job = chat.start(watcher(f"http://ann:{KEY}@{site.host}/"))
    assert (chat.job(job)["hosts"], chat.run_job(job=job)["run"]["status"]) == ([site.host], "success")
