import pytest

from hexclaw_mcp.errors import ScriptError
from hexclaw_mcp.outcomes import Needs
from tests.systems import overflows_a_stack

END = '\nemit({"status": "success"})'


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("while True: pass", "range("),
        ("try: pass\nexcept: pass", 'resp["status"]'),
        ("y = x is None", "== None"),
        ("y = set(x)", "dict's keys"),
        ("y = {1, 2}", "dict's keys"),
        ("y = x ** 2", "pow("),
        ("y = any(n for n in x)", "any(["),
        ("y = 1 < x < 3", "and"),
        ('y = "a" "b"', "`+`"),
        ("y = x.zfill(2)", '"02d"'),
        ("x.sort()", "sorted("),
        ('y = "%.2f" % x', '".2f"'),
        ('y = "%02d" % x', '"02d"'),
        ('y = "{:.2f}".format(x)', '".2f"'),
        ('y = f"{x:.2f}"', '".2f"'),
        ('y = f"{x[0]}"', "bare names"),
        ('y = x.split(",", maxsplit=1)', 'split(",", 1)'),
        ("y = type(x) == str", "isinstance"),
        ("import json", "json_decode"),
        ('load("a", "b")', "cannot `import` or `load`"),
        ("y = json.loads(x)", "json_decode"),
        ("y = nope", "`nope` not found"),
        ("y = lambda: http_gett", "did you mean `http_get`"),
        ("y = [1,", "brackets"),
        ("y = http_get(x, timeout=3)", "timeout_s?"),
        ("y = secret(x)", "literal"),
        ("y = secret", "literal"),
    ],
)
def test_a_mistake_gets_its_line_and_fix(sandbox, line, fix):
    with pytest.raises(ScriptError, match=r"^line 2: ") as error:
        sandbox.validate(f"x = []\n{line}{END}")
    assert fix in str(error.value)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("if True:\n\tx = 1" + END, "line 2: .*four spaces"),
        ("def run():\n    emit({})", "never reaches emit"),
        ("", "never reaches emit"),
        ("x = " + "[" * 20_000, "nest"),
        pytest.param("x = 1" + "+1" * 30_000 + END, "nest", marks=overflows_a_stack),
        ("#" * 140_000 + END, "128 KiB"),
    ],
    ids=range(6),
)
def test_a_bad_script_is_refused(sandbox, script, words):
    with pytest.raises(ScriptError, match=words):
        sandbox.validate(script)


def test_needs_are_read_from_the_source(sandbox):
    script = """
# https://comment.com
page = http_get("https://A.com:8443/x?next=https://inner.com&key=" + secret("KEY"))
http_post("https://b.com/%s" % "q", read_only = True)
kb_ingest("t", "c")
wake_agent("go")
"""
    assert sandbox.validate(script) == Needs(("a.com:8443", "b.com"), ("KEY",), posts=False, wakes=True)


@pytest.mark.parametrize(
    "line", ['http_post("u")', "send = http_post", 'http_post("u", read_only = 1 > 0)', 'http_post(**{"url": "u"})']
)
def test_a_post_that_may_have_effects_is_declared(sandbox, line):
    assert sandbox.validate(line + END).posts


def test_a_script_may_reuse_the_name_of_a_builtin(sandbox, run):
    script = 'now = now()\ndef diff(a):\n    return a\nemit({"status": "success", "data": diff(now["date"])})'
    sandbox.validate(script.replace("\n", "\r\n"))
    assert run(script).content == "2027-01-04"
