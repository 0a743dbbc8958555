import pyarrow as pa
import pytest

from cutline.records.clean import clean
from cutline.records.fields import Field
from cutline.records.steps import derive


def cleaned(kind, values):
    return clean(pa.array(values, pa.string()), Field(name="x", kind=kind)).text


@pytest.mark.parametrize(
    ("kind", "typed", "expected"),
    [
        ("firm", ["Holby Media L.L.C.", "HOLBY MEDIA, LLC"], "holby media llc"),
        ("firm", ["Holby Limited Liability Company", "Holby L L C"], "holby llc"),
        (
            "firm",
            ["A & B Intl. Co.,Ltd.", "A and B International Company Limited"],
            "a & b international co ltd",
        ),
        ("firm", ["J.P. Oake Fund II", "JP Oake Fund 2"], "jp oake fund 2"),
        (
            "firm",
            ["Müller G.m.b.H.", "Muller Gesellschaft mit beschränkter Haftung"],
            "muller gmbh",
        ),
        ("address", ["12 North Oak Street, Flat 2", "12 N. OAK ST APT #2"], "12 n oak st #2"),
        ("address", ["Hauptstraße 5", "Hauptstr. 5", "Haupt Strasse 5"], "haupt str 5"),
        ("address", ["P.O. Box 7", "PO Box 7"], "po box 7"),
    ],
)
def test_spellings_of_one_name_are_cleaned_alike(kind, typed, expected):
    assert cleaned(kind, [None, *typed, "."]).to_pylist() == [None, *[expected] * len(typed), None]


@pytest.mark.parametrize(
    ("typed", "bare"),
    [
        ("The Oak Company Ltd", "oak"),
        ("Weber GmbH & Co. KG", "weber"),
        ("ООО «Урал»", "урал"),
        ("Inc Magazine", "inc magazine"),
        ("Limited", "ltd"),
    ],
)
def test_legal_forms_go_only_from_the_ends_and_never_leave_nothing(typed, bare):
    names = cleaned("firm", ["x ltd", typed, "y"])
    assert derive(names, "no_legal_form", Field(name="x")).to_pylist() == ["x", bare, "y"]
