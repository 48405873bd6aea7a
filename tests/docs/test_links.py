import re

import pytest

from harness.manual import FENCED, ROOT

DOCS = sorted((ROOT / "docs").glob("*.md"))


def prose(path):
    return FENCED.sub("", path.read_text(encoding="utf-8"))


def anchors(path):
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, source):
    name, _, anchor = link.partition("#")
    target = source.parent / name if name else source
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("path", [*sorted(ROOT.glob("*.md")), *DOCS], ids=lambda path: path.name)
def test_every_relative_link_and_image_resolves(path):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', re.sub(r"`[^`\n]+`", "", prose(path)))
    assert [link for link in links if not resolves(link, path)] == []


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readmes_table_lists_every_page(readme):
    listed = re.findall(r"^\| \[.+?\]\(docs/(.+?)\)", prose(ROOT / readme), re.MULTILINE)
    assert sorted(listed) == sorted(path.name for path in DOCS)
