from tests.keys.conftest import KEY
from tests.scripts import news, watcher


def test_a_login_in_a_url_grants_that_host_alone(chat, site):
    site["/"] = news(1)
    job = chat.start(watcher(f"http://ann:{KEY}@{site.host}/"))
    assert (chat.job(job)["hosts"], chat.run_job(job=job)["run"]["status"]) == ([site.host], "success")
