import pytest

from hexclaw_mcp.pages.filters import amount, meets, mentions


@pytest.mark.parametrize(
    "text",
    [
        *("1.040 €", "€1.040", "1.040,- €", "EUR 1.040", "1 040 €", "1'040 CHF", "$1,040", "R$ 1.040", "ab 1.040 €."),
        *("1.040", "１．０４０ €", "£1,040 pcm", "1.040 € pro Monat, 54.5 m²", "3 Zi., 1.040 €", "2室 1040元/月"),
    ],
)
def test_an_amount_is_read_as_people_write_it(text):
    assert amount(text) == 1040


@pytest.mark.parametrize(
    ("text", "beside", "number"),
    [("$1.040", (), 1.04), ("1.040", ("2.5",), 1.04), ("0.125", (), 0.125), ("-€5", (), -5), ("on request", (), None)],
)
def test_a_dot_marks_a_fraction_where_the_currency_or_the_column_says_so(text, beside, number):
    assert amount(text, beside) == number


@pytest.mark.parametrize(
    ("word", "text", "is_there"),
    [
        ("ferry", "New FERRIES", True),
        ("job ad", "Two job ads", True),
        ("rc", "v2.0.0rc1", True),
        ("C++", "c++ 26 is out", True),
        ("芯片", "新款芯片发布", True),
        ("AI", "国产AI发布", True),
        ("AI", "He said so", False),
        ("Go", "Going home", False),
        ("C++", "C and Go", False),
        ("iPhone 15", "iPhone 150", False),
    ],
)
def test_a_word_is_found_whole_and_by_its_stem(word, text, is_there):
    assert mentions(text, [word]) is is_there


@pytest.mark.parametrize(
    ("op", "holds"), [("<", False), (">=", False), ("=", False), ("!=", True), ("contains", False)]
)
def test_a_missing_value_meets_only_a_negative_condition(op, holds):
    assert meets(None, op, 5) is holds


def test_one_odd_row_does_not_change_how_the_others_are_read():
    assert amount("1.900 €", ["1.900 €", "850.50 €"]) == 1900
    assert amount("1.900", ["1.900", "2.700", "850.50"]) == 1900


@pytest.mark.parametrize("wanted", [900, "900", "900 €"])
def test_an_amount_equals_itself_however_it_is_given(wanted):
    assert (meets("900 €", "=", wanted), meets("9.000 €", "=", wanted)) == (True, False)
