SCRIPT = """record("price", 1234567.5, "$")
items = [{"title": "Ferry\\x1b[2J", "link": "https://example.com/1"}, {"title": "Bridge"}]
emit({"status": "success", "data": {"items": items}})"""


def test_items_and_series_are_shown_and_can_be_erased_after_the_job(cli):
    for name in ("News", "Other"):
        cli.start(SCRIPT, name)
        cli("run", name)
    shown = cli("items", "ferries", "--job", "news", "--since", "today").stdout
    assert "https://example.com/1" in shown and "Bridge" not in shown and "\x1b" not in shown
    cursor = cli("items", "--limit", 3).stdout.split()[-1]
    assert [item["title"] for item in cli.json("items", "--cursor", cursor)["items"]] == ["Bridge"]
    assert "1234567.5" in cli("series", "news").stdout

    cli("delete", "news")
    assert cli.json("forget", "news") == {"job": "News", "items": 2, "points": 1}
    assert cli.json("items")["total"] == 2 and cli.json("items", "ferry")["total"] == 1
    assert (cli("series", "news").stdout, len(cli.json("series", "other")["series"])) == ("No points.\n", 1)
