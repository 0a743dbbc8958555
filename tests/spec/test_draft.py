import tomllib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.engine.scoring.scorer import prepare
from cutline.errors import InputError
from cutline.records.findings import findings
from cutline.records.values import Values
from cutline.spec.checks import problems
from cutline.spec.draft import draft_spec
from cutline.spec.personal import with_personal
from cutline.spec.spec import Spec
from cutline.synthetic.businesses import businesses
from cutline.synthetic.cases import cryptic_columns, mailing_list, mostly_empty, split_date
from cutline.synthetic.people import people
from tests.support.engine import records_of

DATE_PARTS = (1950, 47), (1, 12), (1, 25)


def kinds(spec):
    return {field.name: field.kind for field in spec.fields}


def personal(spec):
    return [comparison.name for comparison in spec.comparisons if comparison.personal]


def with_columns(**columns):
    def add(table):
        for name, make in columns.items():
            table = table.append_column(name, pa.array(make(table), pa.string()))
        return table

    return people(600).reshaped(add).records()


def test_contents_settle_kinds_when_headers_say_nothing():
    spec = draft_spec(cryptic_columns(2000).records())
    found = list(kinds(spec).values())
    assert found[:7] == ["name", "name", "date", "postcode", "name", "email", "category"]
    assert personal(spec) == ["V01", "V03"]


def test_a_business_name_is_words_and_a_phone_number_is_a_code():
    spec = draft_spec(businesses(600).records())
    assert (kinds(spec)["business_name"], kinds(spec)["phone"]) == ("firm", "code")
    assert personal(spec) == ["business_name"]


def test_a_date_in_three_columns_is_one_field():
    (date,) = (f for f in draft_spec(split_date(600).records()).fields if f.kind == "date")
    assert date.columns == ("birth_year", "birth_month", "birth_day")


def in_parts(headers, **others):
    parts = [[str(first + row % count) for row in range(200)] for first, count in DATE_PARTS]
    return dict(zip(headers.split(), parts, strict=True)) | others


@pytest.mark.parametrize(
    ("headers", "name"),
    [
        ("dob_year dob_mon dob_day", "dob"),
        ("BirthYear BirthMonth BirthDay", "Birth"),
        ("year_of_birth month_of_birth day_of_birth", "date_of_birth"),
        ("year month day", "year_month_day"),
        ("visit_y visit_m visit_d", "visit_y_visit_m_visit_d"),
    ],
)
def test_a_date_in_three_columns_is_named_by_their_stem_if_that_is_free(headers, name):
    spec = draft_spec(records_of(**in_parts(headers, visit=["a", "b"] * 100)))
    assert [field.name for field in spec.fields if field.kind == "date"] == [name]


def test_a_date_with_an_empty_part_is_not_called_impossible():
    columns = in_parts("dob_year dob_mon dob_day")
    years, months, days = columns.values()
    years[0] = days[0] = months[1] = years[2] = months[2] = None
    months[3], days[3] = "2", "30"
    records = records_of(**columns)
    fields = draft_spec(records).fields
    said = " ".join(findings(Values(records, fields), fields))
    assert "1 impossible date, such as “1953-02-30”" in said


def test_months_are_a_category_though_some_cells_hold_other_things():
    months = ["May", "August", "October,", "apr.", "July", "December", "February"] * 12
    columns = {"month": months + [f"{n} pp" for n in range(16)]}
    assert kinds(draft_spec(records_of(**columns)))["month"] == "category"


def test_points_and_lists_are_found():
    rng = np.random.default_rng(0)
    records = with_columns(
        x=lambda t: [f"{v:.5f}" for v in rng.uniform(-120, -70, len(t))],
        y=lambda t: [f"{v:.5f}" for v in rng.uniform(30, 50, len(t))],
        tags=lambda t: [f"t{a}; t{b}" for a, b in rng.integers(50, size=(len(t), 2))],
    )
    found = kinds(draft_spec(records))
    assert (found["y_x"], found["tags"]) == ("point", "list")


def test_columns_that_repeat_others_or_number_the_rows_are_left_out():
    def joined(table):
        return pc.binary_join_element_wise(table["first_name"], table["surname"], " ").to_pylist()

    records = with_columns(
        whole=joined,
        full=lambda t: [
            name and name.replace(" ", f" m{i % 40}x ", 1) for i, name in enumerate(joined(t))
        ],
        town=lambda t: t["city"].to_pylist(),
        line=lambda t: map(str, range(len(t))),
    )
    spec = draft_spec(records)
    assert set(kinds(spec)) - set(records.columns) == {"full_rest"}
    assert not {"whole", "line"} & set(kinds(spec))
    assert len({"town", "city"} & set(kinds(spec))) == 1


def test_swapped_names_placeholders_and_empty_columns_are_noticed():
    spec = draft_spec(mostly_empty(1000).records())
    assert "fax" not in kinds(spec)
    assert (spec.field("dob").missing, spec.field("city").missing) == (
        ("1900-01-01",),
        ("unknown",),
    )
    assert spec.comparisons[1].levels[-2].title == "swapped with first_name"


def test_a_draft_survives_a_trip_through_toml(tmp_path):
    spec = draft_spec(people(300).records(), ignore=["Weekly Hours"])
    (tmp_path / "spec.toml").write_text(spec.to_toml(), encoding="utf-8")
    assert Spec.read(tmp_path / "spec.toml") == spec
    assert "weekly_hours" not in kinds(spec)


def test_records_with_nothing_to_compare_are_refused():
    with pytest.raises(InputError, match="can tell records apart"):
        draft_spec(records_of(a=[None, None]))


def test_dates_with_the_month_first_are_drafted_like_any_others():
    def american(table):
        parts = (date and date.split("-") for date in table["dob"].to_pylist())
        return [part and f"{part[1]}/{part[2]}/{part[0]}" for part in parts]

    records = people(600, mess=0).reshaped(
        lambda table: table.append_column("born", pa.array(american(table))).drop_columns("dob")
    )
    spec = draft_spec(records.records())
    assert (kinds(spec)["born"], personal(spec)) == ("date", ["first_name", "born"])


def test_a_phone_number_agrees_with_and_without_its_country():
    phones = ["+44 20 7946 0321", "020 7946 0321", "+44 161 496 0877", "0113 496 0145"]
    records = records_of(phone=phones)
    spec = draft_spec(records)
    gamma = prepare(records, spec).comparer.gammas(np.array([0]), np.array([1]))[0, 0]
    assert spec.comparisons[0].level(gamma).title == "same last 8 digits"


def test_a_first_column_is_no_name_without_a_birth_date_or_an_address():
    words = np.random.default_rng(0).choice([*"abcdefgh"], (4, 200, 6))
    columns = {f"c{c}": [*map("".join, column)] for c, column in enumerate(words)}
    assert personal(draft_spec(records_of(**columns))) == []


def test_the_personal_columns_are_found_in_any_order_and_beside_a_date_of_entry():
    def shuffle(table):
        entered = np.datetime64("2005-01-01") + np.random.default_rng(0).integers(7000, size=2000)
        table = table.append_column("entered", pa.array(entered.astype(str)))
        columns = ["id", "postcode", "entered", "city", "surname", "dob", "first_name"]
        return table.select(columns).rename_columns(["id", *"abcdef"])

    assert sorted(personal(draft_spec(people(2000).reshaped(shuffle).records()))) == ["e", "f"]


@pytest.mark.parametrize(("given", "family"), [("fname", "lname"), ("fornavn", "etternavn")])
def test_the_given_name_is_personal_though_the_family_name_comes_first(given, family):
    def change(table):
        return pa.table(table.select(["id", "surname", "first_name", "dob"]).columns, names)

    names = ["id", family, given, "dob"]
    spec = draft_spec(people(600).reshaped(change).records())
    assert personal(spec) == [given, "dob"]
    unmarked = [each.model_copy(update={"personal": False}) for each in spec.comparisons]
    by_hand = spec.model_copy(update={"comparisons": tuple(unmarked)})
    assert personal(with_personal(by_hand)) == [given, "dob"]


def test_an_official_number_is_personal_and_a_street_name_is_not():
    def change(table):
        numbers = np.random.default_rng(0).integers(10**8, 10**9, len(table)).astype(str)
        table = table.select(["id", "first_name", "postcode"])
        table = table.rename_columns(["id", "street_name", "postcode"])
        return table.append_column("NHS number", pa.array(numbers))

    assert personal(draft_spec(people(600).reshaped(change).records())) == ["NHS number"]


def test_an_addressee_is_a_name_and_no_address():
    names = ["id", "addressee", "postcode", "city", "email"]
    data = mailing_list(600).reshaped(lambda table: table.rename_columns(names))
    assert personal(draft_spec(data.records())) == ["addressee_given"]


HEADERS = "name first_name middle surname surname2 apellidos maiden suffix dob yob age sex ssn seen"
CELLS = [
    None,
    "John Doe",
    "Doe",
    "John",
    "Baby Girl A",
    "Lee, Ann Jr",
    "Sr",
    ",",
    "Dr",
    "王 芳",
    "é",
]
CELLS += ["1980-01-01", "1975-03-14", "1980", "03/1980", "0000-00-00", "34", "-1", "XXX-XX-1234"]
CELLS += ["329-10-5132", "1234", "4.1E+16", "unknown", "***"]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_whatever_people_columns_hold_the_draft_is_sound_or_refused(data):
    columns, size = {}, data.draw(st.integers(1, 6))
    for name in data.draw(st.lists(st.sampled_from(HEADERS.split()), min_size=1, unique=True)):
        usual = st.sampled_from(data.draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3)))
        halves = data.draw(st.sampled_from([(1, 1), (1, 1), (1, 0), (0, 1)]))
        columns[name] = [data.draw(usual) if has else None for has in halves for _ in range(size)]
    records = records_of(data.draw(st.sampled_from([None, [size, size]])), **columns)
    try:
        spec = draft_spec(records)
    except InputError as error:
        assert "can tell records apart" in str(error)
        return
    assert Spec.model_validate(tomllib.loads(spec.to_toml())) == spec
    assert problems(spec, records.columns) == []
    gammas = prepare(records, spec).comparer.gammas(np.array([0]), np.array([size]))
    assert gammas.shape == (1, len(spec.comparisons))
