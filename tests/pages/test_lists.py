import pytest

from hexclaw_mcp.pages.elements import select
from hexclaw_mcp.pages.lists import find_lists, main_list
from tests.pages.samples import PROSE, page, stories


def test_the_main_lists_selectors_hold_for_other_items():
    found = main_list(page(stories(range(10, 14))), "https://x.test/")
    later = page(stories(range(21, 24)))
    assert (found.rows, found.count) == ("article.story", 4)
    assert found.samples[0] == {
        "text": "Ferry number 10 is back in service",
        "href": "https://x.test/story/10",
    }
    assert [link["href"] for link in select(later, found.links)] == ["/story/21", "/story/22", "/story/23"]


@pytest.mark.parametrize(
    ("around", "row"),
    [
        ("<ul>{}</ul>", '<li><a href="/n/{0}">Item {0}</a></li>'),
        (
            "<ul>{}</ul>",
            '<li><a href="/c">[通知]</a><a href="/n/{0}">关于第{0}次会议的通知</a>2026-01-01</li>',
        ),
        (
            "<table><tr><th>By<th>Topic{}</table>",
            '<tr><td><a href="/u/{0}">u{0}</a><td><a href="/n/{0}">Topic {0}</a>',
        ),
        ("<div>{}</div>", '<a class="card" href="/n/{0}"><h3>Card {0}</h3><p>Words</p></a>'),
        ("<div>{}</div>", '<a href="/n/{0}">Release {0}</a><br>'),
        (
            '<div class="has-sidebar">{}</div>',
            '<div><header><h2><a href="/n/{0}">Post {0}</a></h2></header></div>',
        ),
    ],
)
def test_the_title_links_are_found_in_any_layout(around, row):
    html = page(around.format("".join(row.format(n) for n in range(5))))
    found = main_list(html)
    assert [link["href"] for link in select(html, found.links)] == [f"/n/{n}" for n in range(5)]
    assert len(select(html, found.rows)) == 5


def test_a_list_of_one_is_still_the_list():
    assert main_list(page(f'<div class="post-list">{stories([1])}</div>')).count == 1


@pytest.mark.parametrize(
    "content",
    [
        "<p>Nothing yet.</p>",
        f"<div>{PROSE}</div><div>{stories(range(3))}</div>",
        f'<div id="left">{stories(range(4))}</div><div id="right">{stories(range(4, 8))}</div>',
    ],
    ids=["emptied", "article", "two alike"],
)
def test_no_list_is_main_unless_one_clearly_is(content):
    assert main_list(page(content)) is None


def test_navigation_and_sidebar_are_marked_and_come_last():
    assert [found.is_furniture for found in find_lists(page(stories(range(3))))] == [False, True, True]


def test_rows_without_links_are_found():
    found = find_lists(page('<div class="incident">The ferry is late</div>' * 3))[0]
    assert (found.rows, found.links, found.count) == ("div.incident", "", 3)
