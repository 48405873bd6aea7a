"""`hexclaw-mcp ui` opens a browser, whose command line every user of the machine can read."""

import json
import sys
from pathlib import Path
from urllib.request import url2pathname

import httpx

from harness.processes import eventually
from tests.systems import not_on_windows
from tests.web.test_http import running


@not_on_windows("The stand-in browser starts with #!, and modes are POSIX's")
def test_the_browser_is_let_in_by_a_file_that_only_the_owner_can_read(installation, tmp_path, new_tab, expect):
    heard, browser = tmp_path / "heard", tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport json, sys\njson.dump(sys.argv[1:], open({str(heard)!r}, 'w'))")
    browser.chmod(0o755)
    installation.variables["BROWSER"] = str(browser)
    with running(installation, "ui") as printed:
        [address] = json.loads(eventually(lambda: heard.exists() and heard.read_text()))
        doorway = Path(url2pathname(address.removeprefix("file://")))
        assert doorway == installation.path / "open.html"
        assert doorway.stat().st_mode & 0o077 == installation.path.stat().st_mode & 0o077 == 0
        assert httpx.get(printed.partition("#")[0] + doorway.name).status_code == 404
        tab = new_tab()
        tab.goto(address)
        expect(tab.get_by_text("No jobs yet")).to_be_visible()
