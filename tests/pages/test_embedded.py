import json
import re

import pytest

from hexclaw_mcp.pages.elements import select
from hexclaw_mcp.pages.embedded import find_json, record_lists

VALUE = {"items": [{"title": "a };  b"}]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "html",
    [
        "<!--data:%s-->",
        "<!-- s-data: %s -->",
        '<script id="__NEXT_DATA__" type="application/json">%s</script>',
        '<script type="application/ld+json">broken</script><script type="application/ld+json">%s</script>',
        "<script>window.__STATE__ = %s;</script>",
        '<script>window["$state"]=%s;var next = {a: 1};</script>',
        "<script>var data = %s\nstart({})</script>",
    ],
)
def test_embedded_json_comes_with_an_expression_that_extracts_it(html, indent):
    body = html % json.dumps(VALUE, indent=indent)
    [found] = find_json(body)
    names = {"body": body, "json_decode": json.loads, "re_findall": re.findall, "select": select}
    assert eval(found.expression("body"), names) == found.value == VALUE


def test_javascript_that_is_not_json_is_passed_over():
    assert find_json('<script>a = {"b": c}; d = {e: 1}</script><!--[if IE]>x<![endif]-->') == []


def test_the_best_list_of_records_comes_first_with_its_keys():
    posts = [
        {"postId": n, "type": "post", "image_url": f"{n}.png", "shareUrl": f"/{n}", "title": f"T{n}"} for n in range(3)
    ]
    menu = [{"name": f"M{n}", "url": f"/{n}"} for n in range(9)]
    best = record_lists({"menu": menu, "cards": [{"content": posts}]})[0]
    assert (best.path, best.records) == (("cards", 0, "content"), posts)
    assert (best.title_key, best.link_key, best.id_key) == ("title", "shareUrl", "postId")
