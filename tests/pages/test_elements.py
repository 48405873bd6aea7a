from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.pages.elements import select
from hexclaw_mcp.pages.links import absolute


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        ("  two\n\t words&nbsp;", "two words"),
        ("one<br>two<p>three</p>four", "one two three four"),
        ("un<b>broken</b><i>ness</i>", "unbrokenness"),
        ("a<script>b</script><style>c</style><!-- d -->e", "ae"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        ("", ""),
    ],
)
def test_text_reads_as_on_the_screen(inner, text):
    assert select(f"<div>{inner}</div>", "div")[0]["text"] == text


def test_a_script_keeps_its_text_exactly():
    assert select('<script>{"a": "x  y"}</script>', "script")[0]["text"] == '{"a": "x  y"}'


def test_attributes_come_along_but_never_replace_text():
    [element] = select('<p text="no" hidden data-id="7">yes</p>', "p")
    assert (element["text"], element["hidden"], element["data-id"]) == ("yes", "", "7")


def test_links_follow_the_base_tag():
    found = select('<base href="/v2/"><a href=" a.html ">a</a><img src="../b.png">', "a, img", "https://x.test/y/")
    assert [found[0]["href"], found[1]["src"]] == ["https://x.test/v2/a.html", "https://x.test/b.png"]


def test_a_row_and_its_cells_can_be_selected_from_and_keep_absolute_links():
    table = '<table><tr><td>1</td><td><a href="p?a=1&amp;copy=2">say href="q"</a></td></tr></table>'
    [row] = select(table, "tr", "https://x.test/list/")
    cells = select(row["html"], "td")
    [link] = select(cells[1]["html"], "td > a")
    assert (link["href"], link["text"]) == ("https://x.test/list/p?a=1&copy=2", 'say href="q"')


def test_an_element_matching_two_alternatives_comes_once():
    assert [e["text"] for e in select('<b>1</b><p class="x">2</p>', "p, .x, b")] == ["1", "2"]


@pytest.mark.parametrize(
    ("css", "advice"),
    [('a:contains("x")', 'in e["text"]'), ("a::attr(href)", 'e["href"]'), ("a[", "such as"), ("", "such as")],
)
def test_a_bad_selector_is_refused_with_the_way_round(css, advice):
    with pytest.raises(Refusal) as refusal:
        select("<a>x</a>", css)
    assert advice in str(refusal.value)


def test_a_page_too_deep_to_parse_in_time_is_refused():
    with pytest.raises(Refusal, match="deep"):
        select("<div>" * 100_000, "a")


@given(st.text("ab/.?#=:;%镕", min_size=1), st.sampled_from(["http://x.test", "https://x.test/a/b.html?q=/1#f"]))
def test_links_resolve_as_the_standard_library_has_it(link, base):
    assert absolute(link, base) == urljoin(base, link)
