import html
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hexclaw_mcp.core.outcomes import Document

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("zba"), inner))
reusing_fixtures = settings(suppress_health_check=list(HealthCheck))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("sum([1, 2.5])", 3.5),
        ("[round(2.567, 2), round(2.6), pow(2, 70)]", [2.57, 3, 2**70]),
        ('[isinstance(1, (str, int)), isinstance("a", dict), isinstance([], list)]', [True, False, True]),
        ('format(1234567.891, ",.2f")', "1,234,567.89"),
        (r'["%s=%s" % m for m in re_findall(r"(\w)(\d)", "a1 b2")]', ["a=1", "b=2"]),
        (r're_sub(r"(a)(?P<n>b)", r"${n}$1\1 $5 $$", "ab")', "baa $5 $"),
        (
            '[url_encode("中 /"), url_encode("中", "gbk"), url_encode({"q": "a b"})]',
            ["%E4%B8%AD%20%2F", "%D6%D0", "q=a%20b"],
        ),
        ('sha256("")[:8]', "e3b0c442"),
        (r'diff("a\nb\nc", "a\nB\nc")', "- b\n+ B"),
        ('parse_number("¥1,299.50")', 1299.5),
        ('parse_time("2027-01-02 03:04")["hour"]', 3),
        ('parse_time("soon")', None),
        (r"""json_decode('\ufeff["\\ud83d", NaN]')""", ["?", None]),
        ('[c["text"] for c in select(select("<table><tr><td>1<td>2</table>", "tr")[0], "td")]', ["1", "2"]),
        ('html_text("<p>a<script>b</script>")', "a"),
        ('only_new([1, 2, 1], first = "all")', [1, 2]),
        ('only_new(["a", "A", "b"], key = lambda s: s.lower(), first = "all")', ["a", "b"]),
        ('[len(re_sub("a", "b", re_sub("x", "a", "x" * 3000)).split("b")), sha256("") == sha256("")]', [3001, True]),
    ],
)
def test_a_builtin_gives(value, expression, expected):
    assert value(expression) == expected


@reusing_fixtures
@given(VALUES)
def test_json_keeps_its_values_and_key_order(value, data):
    assert json.dumps(value("json_decode(trigger())", trigger=json.dumps(data))) == json.dumps(data)


@reusing_fixtures
@given(st.lists(st.sampled_from(["&amp;", "&", "lt;", "&lt", "&#3", "8;", "amp", "x"])).map("".join))
def test_entities_are_read_as_python_reads_them(value, text):
    assert value("html_unescape(trigger())", trigger=text) == html.unescape(text)


@pytest.mark.parametrize(
    "lines",
    [
        'n = len(re_findall("x", http_get("SITE/")["body"]))',
        'r = http_get("SITE/")\nb = r["body"]\nn = len(re_sub("y", "", b)) if r["status"] else 0',
        'n = len(http_get("SITE/")["body"])',
        'r = http_get("SITE/")\nn = len(r.get("body"))',
        'r = http_get("SITE/")\nk = "body"\nn = len(r[k])',
        'b = http_get("SITE/")["body"]\nb += "y"\nn = len(re_findall("x", b))',
        'b = http_get("SITE/")["body"]\nn = len(f"{b}")',
        'n = len(re_findall("x", text = http_get("SITE/")["body"]))',
        'sha256 = len\nn = sha256(http_get("SITE/")["body"])',
        'n = len(map(http_get, ["SITE/"])[0]["body"])',
    ],
)
def test_a_large_body_is_whole_however_it_is_used(site, run, lines):
    site["/"] = "x" * 120_000
    assert run(lines + '\nemit({"status": "success", "data": str(n)})').content == "120000"


def test_days_are_calendar_days_in_the_zone(value):
    assert value('now(70)["datetime"]', zone="America/New_York") == "2027-03-15T03:00:00-04:00"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('[c for c in "ab"]', "elems()"),
        ('{"a": 1}["b"]', ".get(key)"),
        ('re_findall("(", "")', "Bad pattern"),
        ('re_findall("a", http_get("SITE/"))', '["body"]'),
        ('json_decode(http_get("SITE/")["body"])', "starts 'Not found'"),
        ('json_decode(http_get("SITE/")["body"])', "HTTP 404"),
        ('http_get("file:///etc/passwd")', "not a web address"),
        ('http_get("SITE/", {"a": "b\\r\\nc: d"})', "line breaks"),
        ('only_new([{"a": 1}], key = "b")', "no item has the key"),
        ('emit("hello")', "status"),
        ('emit({"status": "success", "content": "x"})', "outside data"),
        ('[emit({"status": "success"}) for _ in range(2)]', "twice"),
        ('emit({"status": "success", "data": "x" * 1100000})', "1 MiB"),
        ('state_set("k", "x" * 9000000)', "8 MiB"),
        ('kb_ingest("t", "x" * 9000000)', "8 MiB"),
        ('[http_get("SITE/") for _ in range(201)]', "200 requests"),
    ],
)
def test_a_failure_names_its_line_and_cause(run, line, words):
    error = run(f"def f():\n    {line}\nf()").error
    assert error.startswith("line 2: ") and words in error


def test_a_run_hands_back_what_it_made(run):
    outcome = run("""
        print("a", 1, [None])
        kb_ingest("t", "c", source = "s")
        wake_agent({"n": 1})
        emit({"status": "success", "data": {"title": "T", "content": "[SILENT]"}})
    """)
    assert (outcome.title, outcome.content, outcome.wake_context) == ("T", "[SILENT]", '{"n": 1}')
    assert (outcome.documents, outcome.logs) == ([Document("t", "c", "s")], ["a 1 [None]"])


def test_a_failed_run_keeps_only_its_record(run):
    script = 'state_set("a", 1)\nkb_ingest("t", "c")\nprint("hi")\nemit({"status": "error", "error": "no"})'
    outcome = run(script, trace=True)
    assert (outcome.status, outcome.memory.rows, outcome.documents, outcome.logs) == ("error", {}, [], ["hi"])
    assert [call.builtin for call in outcome.trace] == ["state_set", "kb_ingest", "emit"]
    assert outcome.trace[0].arguments == {"key": "a", "value": 1}


def test_a_script_that_never_emits_fails(run):
    assert "without calling emit" in run("if False:\n    emit({})").error


def test_logs_are_capped(run):
    logs = run('[print("x" * 1000) for _ in range(200)]').logs
    assert len("".join(logs)) < 70_000 and "cut" in logs[-1]
