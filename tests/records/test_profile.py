import pyarrow as pa
import pytest
from scipy.stats import entropy

from cutline.records.fields import Field
from cutline.records.findings import findings
from cutline.records.profile import Count, profile
from cutline.records.read import read_records
from cutline.records.values import Values

NAMES = pa.array(["José"] * 3 + ["jose"] * 2 + ["ann"] + ["unknown"] * 2 + [None] * 2)


def test_a_profile_counts_values_as_they_are_compared():
    found = profile(NAMES, Field(name="x", kind="name", missing=("unknown",)))
    assert (found.rows, found.missing, found.distinct) == (10, 4, 2)
    assert found.entropy == pytest.approx(entropy([5, 1], base=2))
    assert [(count.value, count.rows) for count in found.commonest] == [("jose", 5), ("ann", 1)]
    assert (found.changed.rows, found.changed.top) == (3, (Count("José", 3, "jose"),))


def test_a_placeholder_that_is_kept_as_a_value_is_still_shown():
    found = profile(NAMES, Field(name="x", kind="name"))
    assert (found.missing, found.placeholders) == (2, (Count("unknown", 2),))


def test_impossible_dates_and_short_years_are_reported():
    dates = pa.array(["1856-86-18", "1856-86-18", "1856-06-18", "25/12/80"])
    found = profile(dates, Field(name="x", kind="date"))
    assert (found.unreadable.rows, found.unreadable.top[0].value) == (2, "1856-86-18")
    assert (found.missing, found.short_years) == (0, True)


def test_an_open_question_does_not_stop_the_profile():
    found = profile(pa.array(["04/03/1980"]), Field(name="x", kind="date"))
    assert "order of dates" in found.question
    assert found.distinct == 1


@pytest.mark.parametrize("kind", ["text", "date", "number", "point", "list"])
def test_an_empty_column_has_a_profile(kind):
    found = profile(pa.chunked_array([pa.nulls(3, pa.string())]), Field(name="x", kind=kind))
    assert (found.missing, found.distinct, found.entropy, found.commonest) == (3, 0, 0, ())


def test_findings_name_placeholders_and_count_impossible_dates():
    records = read_records({"a": pa.table({"x": ["1856-86-18"] * 2 + ["1856-06-18", "NA"]})})
    fields = [Field(name="x", kind="date", missing=("NA",))]
    assert findings(Values(records, fields), fields) == [
        "In “x”, these count as missing: “NA”.",
        "“x” has 2 impossible dates, such as “1856-86-18”, compared as text.",
    ]
