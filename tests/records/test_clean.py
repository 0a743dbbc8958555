from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.errors import InputError, Setting
from cutline.records.clean import clean
from cutline.records.dates import date_share
from cutline.records.fields import Field, Kind
from cutline.records.numbers import number_share, to_numbers
from cutline.records.placeholders import find_placeholders
from cutline.records.steps import derive
from cutline.records.text import squeeze

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
KINDS = Kind.__args__


def cleaned(values, kind, **options):
    return clean(pa.array(values, pa.string()), Field(name="x", kind=kind, **options))


def texts(values, kind, **options):
    return cleaned(values, kind, **options).text.to_pylist()


@pytest.mark.parametrize(
    ("kind", "spellings", "result"),
    [
        ("name", ["José", "JOSE", "Jose\u0301", " jose\u00a0", "Ｊose", "jo\u200bse"], "jose"),
        ("name", ["O'Brien-Smith", "O’BRIEN  SMITH", "obrien, smith."], "obrien smith"),
        ("name", ["Łukasz Straße", "LUKASZ STRASSE"], "lukasz strasse"),
        ("name", ["Οδυσσεύς", "ΟΔΥΣΣΕΥΣ"], "οδυσσευσ"),
        ("name", ["АНДРЕЙ", "Андреи\u0306"], "андрей"),
        ("name", ["مُحَمَّد", "محمد"], "محمد"),
        ("text", ["12  High\tSt.", "12 HIGH\nST"], "12 high st"),
        ("text", ["ООО «Урал»", 'ООО "Урал"', "ооо „урал“", "ООО Урал"], "ооо урал"),
        ("postcode", ["BN2 1AJ", "bn21aj", "BN2-1AJ"], "bn21aj"),
        ("code", ["001-23", "00123", "001.23"], "00123"),
        ("email", ["A.B@x.org ", "a.b@X.ORG"], "a.b@x.org"),
        ("number", ["1,234.50", "1234.5", "£1 234.5", "+1'234.5", "1.2345e3"], "1234.5"),
        ("number", ["1.234,50", "1234,5", "1\u202f234,5 €"], "1234.5"),
        ("number", ["(12)", "−12", "12-", "-12.00"], "-12"),
        ("list", ['["B", "a"]', "a;b", "b | A|a", "['a', 'b']", "a, b", "[a, b]"], "a\x1fb"),
        ("list", ['["Jos\\u00e9, J"]', '["jose, j"]'], "jose, j"),
        ("point", ["51.5, -0.12", "(51.50 -0.120)", "51,5; -0,12", "[51.5,-0.12]"], "51.5, -0.12"),
    ],
)
def test_spellings_of_one_value_agree(kind, spellings, result):
    assert set(texts(spellings, kind)) == {result}


@pytest.mark.parametrize(
    "pair", [("й", "и"), ("が", "か"), ("कि", "क"), ("김", "기"), ("王", "玉")]
)
def test_marks_that_make_another_letter_stay_as_one_character(pair):
    assert texts(pair, "name") == list(pair)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "point"])
def test_a_spreadsheets_point_zero_is_the_same_year(kind):
    assert texts(["1962.0", "1962"], kind) == ["1962", "1962"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tidy", [True, False])
def test_blanks_are_missing(kind, tidy):
    assert texts(["", "  ", "\u00a0\t", None], kind, clean=tidy) == [None] * 4
    assert texts([], kind, clean=tidy) == []


@quick
@given(st.lists(st.text("aÉ\u0301 19.,-/[]\"'\\;e\x00王", max_size=10)), st.sampled_from(KINDS))
def test_any_text_gives_one_entry_for_each_value(values, kind):
    result = cleaned(values, kind, day_first=True, decimal=".")
    assert len(result.text) == len(values)
    assert result.numbers is None or len(result.numbers) == len(values)


@quick
@given(st.dates(date(1930, 1, 1), date(2029, 12, 31)))
def test_every_spelling_of_a_date_is_the_same_day(day):
    patterns = ["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%d%b%Y"]
    patterns += ["%Y/%m/%d 00:00", "%Y-%m-%dT10:30:00Z", "%d-%b-%y", "%A, %d %B %Y", "%Y%m%d.0"]
    serial = str((day - date(1899, 12, 30)).days)
    result = cleaned([*map(day.strftime, patterns), serial], "date", day_first=True)
    assert set(result.text.to_pylist()) == {day.isoformat()}
    assert set(result.numbers) == {(day - date(1970, 1, 1)).days}


def test_the_column_settles_day_or_month_first():
    assert texts(["04/03/1980", "25/12/1990"], "date") == ["1980-03-04", "1990-12-25"]
    assert texts(["04/03/1980", "12/25/1990"], "date") == ["1980-04-03", "1990-12-25"]
    assert texts(["04031980", "25121990"], "date") == ["1980-03-04", "1990-12-25"]


@pytest.mark.parametrize("others", [[], ["25/12/1990", "12/25/1990"]])
def test_an_open_date_order_is_asked_for(others):
    with pytest.raises(InputError, match=r"“x”.*04/03/1980.*order of dates"):
        texts(["04/03/1980", *others], "date")
    assert texts(["04/03/1980", *others], "date", day_first=False)[0] == "1980-04-03"


def test_an_impossible_date_is_text_without_a_number():
    result = cleaned(["1856-86-18", "18560230", "about 1850"], "date")
    assert result.text.to_pylist() == ["1856-86-18", "1856-02-30", "about 1850"]
    assert np.isnan(result.numbers).all()


def test_a_date_format_admits_no_other_spelling():
    values = ["2/3/1980", "30/02/1980", "1980-03-02"]
    assert texts(values, "date", date_format="%d/%m/%Y") == ["1980-03-02", None, None]


def test_an_open_decimal_mark_is_asked_for():
    for value in ("1,234", "1.234"):
        with pytest.raises(InputError, match=rf"“x”.*{value}.*Choose the decimal mark"):
            texts([value, "12"], "number")
    assert texts(["1,234"], "number", decimal=".") == ["1234"]
    assert texts(["1,234", "0,5"], "number") == ["1.234", "0.5"]


def test_a_long_number_keeps_its_digits():
    values = ["123456789012345678", "123456789012345679"]
    assert texts(values, "number") == values


def test_numbers_come_alike_from_text_and_typed_columns():
    for column in (pa.array([-1.5, None]), pa.array(["-1,5", "n/a"])):
        np.testing.assert_equal(to_numbers(column, Field(name="x")), [-1.5, np.nan])


def test_several_columns_make_one_value():
    three = {"columns": ("a", "b", "c"), "missing": ("unknown",)}
    assert texts(["1980.0\x1f3\x1f4", "\x1f\x1f"], "date", **three) == ["1980-03-04", None]
    assert texts(["Ann\x1fUnknown\x1fLee"], "name", **three) == ["ann lee"]
    points = cleaned(["51,5\x1f-0,1", "51.5\x1f", "99\x1f0"], "point", columns=("a", "b"))
    np.testing.assert_equal(points.numbers, [[51.5, -0.1], [np.nan] * 2, [np.nan] * 2])


def test_without_cleaning_text_is_as_typed_and_numbers_are_still_read():
    assert texts(["José "], "name", clean=False) == ["José "]
    assert texts(['["b", "A"]', "[]"], "list", clean=False) == ["A\x1fb", ""]
    result = cleaned(["1970-01-02 12:00:00"], "date", clean=False)
    assert (result.text.to_pylist(), list(result.numbers)) == (["1970-01-02 12:00:00"], [1.5])


def test_common_placeholders_are_missing_and_rare_surnames_stay():
    counts = {"Smith": 900, "Jones": 900, "NA": 80, "unknown": 40, "Na": 2, "Null": 3}
    found = find_placeholders(pa.array(list(counts)), np.array(list(counts.values())))
    assert found == ("NA", "unknown")
    values = ["NA", "Unknown", "Na", "Null"]
    assert texts(values, "name", missing=found) == [None, None, "na", "null"]
    assert texts(values, "name") == ["na", "unknown", "na", "null"]


def test_a_filler_date_is_a_placeholder_only_where_it_stands_out():
    dates = pa.array(["1900-01-01", "1900-01-02", "1900-01-03"])
    assert find_placeholders(dates, np.array([4, 3, 4])) == ()
    assert find_placeholders(dates, np.array([90, 3, 4])) == ("1900-01-01",)
    result = cleaned(["01/01/1900"], "date", missing=("1900-01-01",))
    assert result.text.null_count == 1
    assert np.isnan(result.numbers[0])


def test_shares_tell_dates_and_numbers_from_codes():
    assert date_share(pa.array(["04/03/1980", "19800304", "Ann", "73512964", None])) == 0.5
    assert number_share(pa.array(["1,234", "0.5", "A12", "0171 234 5678", None])) == 0.5
    assert date_share(pa.nulls(2, pa.string())) == number_share(pa.nulls(2, pa.string())) == 0


def test_day_numbers_are_dates_only_under_the_name_of_a_date():
    serials = pa.array(["29284", "33232"])
    assert [date_share(serials, name) for name in ("DOB", "birthDate", "zip")] == [1, 1, 0]


def test_a_date_order_that_the_column_contradicts_is_refused():
    values = [f"12/{day}/1990" for day in range(20, 30)]
    with pytest.raises(InputError, match=r"day first.*12/20/1990.*order of dates\.$") as raised:
        texts(values, "date", day_first=True)
    assert raised.value.settings == (Setting("month_first"),)


def test_a_first_of_january_among_many_is_no_placeholder():
    dates = [f"{year}-{day}" for year in range(1890, 1910) for day in ("01-01", "03-04", "05-06")]
    assert find_placeholders(pa.array(dates), np.array([50, 1, 2] * 20)) == ()


def test_an_email_s_user_ends_at_the_first_sign():
    emails = pa.array(["skipped", "né@b@c", "@x", "", "none", "z@"])[1:]
    users = derive(emails, "user", Field(name="email")).to_pylist()
    assert users == ["né", None, None, "none", "z"]


@pytest.mark.parametrize("before", [65_534, 65_535, 65_536])
def test_a_double_space_is_squeezed_wherever_it_lies_in_a_large_column(before):
    assert squeeze(pa.array(["x" * before + "  y"])).to_pylist() == ["x" * before + " y"]
