import numpy as np
import pyarrow as pa
import pytest

from cutline.errors import InputError, Setting
from cutline.records.meanings import role
from cutline.records.read import ReadOptions, load_records
from cutline.runs.job import LinkJob
from cutline.synthetic.people import people


@pytest.fixture(scope="module")
def halves():
    table = people(1200).records().table
    return table[:600], table[600:]


def matched(a, b, **options):
    return load_records({"a": pa.table(a), "b": pa.table(b)}, **options).matched


@pytest.mark.parametrize(
    ("meant", "headers"),
    {
        "given": ["FirstName", "patient_fname", "Prénom", "forename1", "GIVEN NAMES"],
        "family": ["LAST_NM", "surname", "Nachname", "apellido2"],
        "maiden": ["maiden_name", "Previous surname", "birth_name"],
        "birth": ["DOB", "date_of_birth", "birthDate", "Geburtsdatum"],
        "postcode": ["mailing_address_zipcode", "Postal code"],
        "name": ["Full name", "customer_name"],
        None: ["wages", "mother_first_name", "employer_city", "last_visit", "file name"],
    }.items(),
)
def test_headers_are_understood(meant, headers):
    assert [role(header) for header in headers] == [meant] * len(headers)


def test_a_persons_own_address_is_matched_and_the_employers_is_not(halves):
    a, b = halves
    wage_forms = {"employer_city": b["city"], "mailing_address_city": b["city"], "x": b["dob"]}
    loaded = load_records({"w2": pa.table(wage_forms), "census": a.select(["city", "surname"])})
    assert loaded.matched == ({"mailing_address_city": "city"}, {})
    assert loaded.records.table["city"].to_pylist() == [
        *b["city"].to_pylist(),
        *a["city"].to_pylist(),
    ]
    assert any("read “mailing_address_city” as “city”" in note for note in loaded.notes)


def test_contents_match_columns_whose_headers_say_nothing(halves):
    a, b = halves
    cryptic = {"V1": b["surname"], "V2": b["first_name"], "postcode": b["postcode"]}
    assert matched(a.select(["first_name", "surname", "postcode"]), cryptic) == (
        {},
        {"V1": "surname", "V2": "first_name"},
    )


@pytest.mark.parametrize("other", ["mother_surname", "maiden_name", "name"])
def test_like_contents_do_not_match_headers_that_differ_in_meaning(halves, other):
    a, b = halves
    assert matched(
        a.select(["surname", "postcode"]), {other: b["surname"], "postcode": b["postcode"]}
    ) == ({}, {})


def test_numbers_are_not_even_suggested_for_their_digits(halves):
    rng, (a, b) = np.random.default_rng(0), halves
    ours = {"city": a["city"], "age": rng.integers(100, size=600)}
    theirs = {"city": b["city"], "wages": rng.integers(90_000, size=600)}
    theirs["hours"] = rng.integers(100, size=600)
    loaded = load_records({"a": pa.table(ours), "b": pa.table(theirs)})
    assert loaded.matched == ({}, {})
    assert not any("may be" in note for note in loaded.notes)


def test_a_column_mapped_to_its_own_name_is_kept_apart(halves):
    a, b = halves
    ours, theirs = a.select(["city", "postcode"]), {"town": b["city"], "postcode": b["postcode"]}
    assert matched(ours, theirs) == ({}, {"town": "city"})
    for name in ("town", "city"):
        assert matched(ours, theirs, options=ReadOptions(mapping={name: name})) == ({}, {})


def test_a_column_can_be_ignored_by_the_name_that_its_file_gives_it(halves):
    a, b = halves
    tables = {"a": a.select(["city", "dob"]), "b": pa.table({"town": b["city"], "dob": b["dob"]})}
    assert LinkJob(tables, ignore=["Town"]).score().spec.columns == ("dob",)


def test_a_later_extract_takes_the_names_that_the_spec_knows(halves):
    table = halves[0].select(["surname", "dob"]).rename_columns(["Last name", "Birth date"])
    assert load_records({"a": table}, known=["surname", "dob"]).records.columns == [
        "surname",
        "dob",
    ]


def test_counterparts_that_are_not_plain_are_only_suggested():
    ours = {"Sitz": ["Köln", "Bonn"], "Seit": ["04.03.1980", "15.06.1975"]}
    theirs = {"from": ["1981-01-02", "1975-06-15"], "seat": ["BONN", "Koln"], "sex": ["f", "m"]}
    with pytest.raises(InputError, match="“Sitz” may be “seat”") as refusal:
        matched(ours, theirs)
    assert Setting("mapping", "Seit=from") in refusal.value.settings
