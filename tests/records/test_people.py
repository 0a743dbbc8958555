import numpy as np
import pyarrow as pa
import pytest

from cutline.records import nicknames
from cutline.records.clean import clean
from cutline.records.fields import Field, Key
from cutline.records.steps import derive
from cutline.records.values import Values
from cutline.runs.job import LinkJob
from cutline.spec.draft import draft_spec
from cutline.spec.spec import Spec
from tests.cases.test_cases import FILES
from tests.support.engine import records_of


def cleaned(value, **options):
    return clean(pa.array([None, value]), Field(name="x", **options)).text[1].as_py()


@pytest.mark.parametrize(
    ("whole", "parts"),
    {
        "Prof. Dr. José María van der Berg": ("jose", "maria", "van der berg", None),
        "O'NEIL-LEE, Mrs Mary-Ann K.": ("mary ann", "k", "oneil lee", None),
        "John Smith, Jr.": ("john", None, "smith", "jr"),
        "Smith III, John, PhD": ("john", None, "smith", "iii"),
        "Al Lord": ("al", None, "lord", None),
        "Lord, Peter": ("peter", None, "lord", None),
        "Mr Smith": (None, None, "smith", None),
        "Baby Girl A Smith": (None, None, "smith", "girl a"),
        "Smith, Twin 2": (None, None, "smith", "b"),
        "...": (None, None, None, None),
    }.items(),
)
def test_a_whole_name_is_split(whole, parts):
    names = ("given", "middle", "family", "suffix")
    assert tuple(cleaned(whole, kind="name", part=p, whole="given first") for p in names) == parts


@pytest.mark.parametrize(
    ("part", "typed", "kept"),
    [
        ("given", "Dr. Mary Ann", "mary ann"),
        ("given", "Junior", "junior"),
        ("given", "BABY BOY", None),
        ("given", "Lady of the house", None),
        ("given", "Son", "son"),
        ("family", "Smith Jr", "smith"),
        ("family", "Child", "child"),
        ("family", "Senior", "senior"),
        ("family", "Lee (née Ray)", "lee ray"),
        ("suffix", "Senior", "sr"),
    ],
)
def test_a_part_loses_only_what_is_no_name(part, typed, kept):
    assert cleaned(typed, kind="name", part=part) == kept


def test_a_field_that_names_no_part_cleans_as_it_always_has():
    assert cleaned("Dr. Baby Smith, Jr", kind="name") == "dr baby smith jr"
    assert cleaned("1980-01-01", kind="date") == "1980-01-01"
    assert cleaned("XXX-XX-1234", kind="code") == "xxxxx1234"


@pytest.mark.parametrize(
    ("known", "spellings"),
    {
        "1980": ["1980", "1980.0", "1980-00-00", "??/??/1980", "19809999", "1 Jan 1980", "c. 1980"],
        "1980-03": ["1980-3", "03/1980", "March 1980", "1980-03-XX", "198003", "1980-03-15"],
        "-03-04": ["0000-03-04", "9999-03-04"],
        "1980-03-04": ["4 Mar 1980"],
        "1856-86-18": ["1856-86-18"],
    }.items(),
)
def test_partial_and_default_dates_keep_what_is_known(known, spellings):
    options = {"kind": "date", "partial": True, "default_days": ("01-01", "15")}
    assert [cleaned(spelling, **options) for spelling in spellings] == [known] * len(spellings)


def test_a_heap_of_births_on_one_day_keeps_only_its_years():
    days = np.datetime64("1950-01-02") + np.random.default_rng(0).integers(18_000, size=300)
    heap = [f"19{year}-07-01" for year in range(60, 80)]
    records = records_of(dob=[*days.astype(str), *heap])
    column = Values(records, draft_spec(records).fields).column(Key(field="dob"))
    assert column.text.take(column.codes[300:]).to_pylist() == [date[:4] for date in heap]


def test_a_year_among_a_spreadsheets_day_numbers_is_a_year():
    dates = clean(pa.array(["29284", "30000", "1987"]), Field(name="x", kind="date", partial=True))
    assert dates.text.to_pylist() == ["1980-03-04", "1982-02-18", "1987"]


def test_an_age_gives_the_year_of_birth_where_there_is_no_date():
    records = records_of(
        dob=["1980-03-04", None, None], age=["7", "34 yrs", "old"], at=["2020"] * 3
    )
    aged = Field(name="age", kind="date", aged_in="at")
    born = Values(records, [Field(name="dob", kind="date", otherwise=(aged,))])
    column = born.column(Key(field="dob"))
    assert (column.text.to_pylist(), column.codes.tolist()) == (["1980-03-04", "1986"], [0, 1, -1])


def test_masked_numbers_have_one_form():
    typed = ["XXX-XX-0123", "***-**-0123", "123", "XXX-XX-XXXX", "329-10-0123"]
    found = [cleaned(value, kind="code", visible=(0, 4)) for value in typed]
    assert found == ["*0123", "*0123", "*0123", None, "329100123"]


def test_two_names_with_one_nickname_do_not_become_each_other():
    field = Field(name="x", nicknames="albert: al bert; alfred: al")
    formal = derive(pa.array(["al", "albert", "alfred", "zed"]), "nickname", field)
    assert formal.to_pylist() == ["albert alfred", "albert", "alfred", None]


def test_a_stored_spec_keeps_its_nicknames_when_the_package_changes(tmp_path, monkeypatch):
    records = records_of(first_name=["William", "Bill"], surname=["Lee", "Lee"])
    (tmp_path / "spec.toml").write_text(draft_spec(records).to_toml(), encoding="utf-8")
    monkeypatch.setattr(nicknames, "standard_list", lambda: "")
    field = Spec.read(tmp_path / "spec.toml").field("first_name")
    assert "william" in derive(pa.array(["bill"]), "nickname", field)[0].as_py().split()


def test_one_real_john_doe_keeps_his_name():
    records = records_of(
        first_name=["John"] * 4 + ["Ann"],
        surname=["Doe"] * 4 + ["Lee"],
        dob=["1980-03-14"] * 4 + ["1961-05-30"],
    )
    assert not any(field.stand_ins for field in draft_spec(records).fields)


def test_columns_that_say_nothing_are_left_out_and_named():
    names = np.random.default_rng(0).choice([*"abcdefgh"], (20, 6))
    tables = {
        source: pa.table(
            {
                "surname": [*map("".join, names)],
                "year": [year] * 20,
                "account_id": [f"{source}{n * n}x" for n in range(20)],
            }
        )
        for source, year in (("a", 2020), ("b", 2030))
    }
    outcome = LinkJob(tables, "").score()
    assert outcome.spec.columns == ("surname",)
    assert "“year” is not compared: it has one value in each file." in outcome.notes
    assert "“account_id” is not compared: no id in it is shared between files." in outcome.notes


def test_link_says_what_it_made_of_stand_ins():
    notes = LinkJob(FILES / "john-doe" / "people.csv.gz").score().notes
    assert any("stock name" in note and "“city”" in note for note in notes)


def test_an_unknown_place_written_as_zeros_is_missing():
    lat, lon = ([f"{50 + n / 7:.4f}" for n in range(9)] + ["0.0"] * 9 for _ in range(2))
    records = records_of(lat=lat, lng=lon)
    codes = Values(records, draft_spec(records).fields).column(Key(field="lat_lng")).codes
    assert (codes < 0).tolist() == [False] * 9 + [True] * 9
