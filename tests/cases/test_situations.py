"""People as they are recorded: each situation planted in one file, and across two."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pytest

from cutline.records.read import read_records
from tests.cases.test_cases import FILES
from tests.support.engine import link_unaided

PLANTED = 20
ELSEWHERE = ("address", "city", "zip", "phone")
NICKNAMES = [("Robert", "Bob"), ("Margaret", "Peggy"), ("Richard", "Dick"), ("Sarah", "Sally")]


@cache
def residents():
    table = pd.read_csv(FILES / "twins" / "people.csv.gz", dtype=str, keep_default_na=False)
    table = table.drop_duplicates("dob").drop_duplicates(["first_name", "last_name"])
    return table.drop(columns="id").to_dict("records")


def same(row):
    return row


@dataclass
class Situation:
    """`plant` makes two records of one person and a stranger. Each file then has its layout."""

    plant: Callable
    is_match: bool = True
    layouts: tuple[Callable, Callable] = (same, same)
    files: tuple[int, ...] = (1, 2)


def moved(row, other):
    return row | {name: other[name] for name in ELSEWHERE}


def mistyped(row, rng):
    name = rng.choice(["first_name", "last_name", "address", None, None, None, None, None])
    return row | {name: row[name][:-2] + row[name][-1]} if name else row


def wrong_share(situation, files, seed=0):
    rng, people = random.Random(seed), list(residents())
    rng.shuffle(people)
    planted = [situation.plant(people.pop(), people.pop(), n) for n in range(PLANTED)]
    copies = [
        mistyped(moved(row, people.pop()) if rng.random() < 0.1 else row, rng)
        for row in people[: 100 * files]
    ]
    sides = [
        [a for a, _ in planted] + people[:-80],
        [b for _, b in planted] + copies + people[-80:],
    ]
    sides = [list(map(layout, side)) for layout, side in zip(situation.layouts, sides, strict=True)]
    tables = {"one": sides[0] + sides[1]} if files == 1 else dict(zip("ab", sides, strict=True))
    records = read_records({name: pd.DataFrame(rows) for name, rows in tables.items()})
    _, entities = link_unaided(records, False)
    left = np.arange(PLANTED + len(copies))
    together = entities.together(left, left + len(sides[0]))
    return (together[:PLANTED] != situation.is_match).mean(), 1 - together[PLANTED:].mean()


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


def whole(form):
    return lambda row: without(row, "first_name", "last_name") | {"name": form.format(**row)}


def both(layout):
    return layout, layout


def bare(row):
    """With so little else that each field must count."""
    return without(row, "address", "zip", "phone")


def undated(row):
    return without(row, "dob")


def changed(name, change, also=same):
    def plant(row, other, n):
        row = also(row)
        return row, moved(row, other) | {name: change(row[name], other, n)}

    return plant


def generations(column):
    def plant(row, other, n):
        marks = [("Sr.", "Jr."), ("Jr", "III"), ("Snr", "Jnr")][n % 3]
        return [row | {column: f"{row.get(column, '')} {mark}".strip()} for mark in marks]

    return plant


def twin_babies(row, other, n):
    names = [("Baby Girl A", "Baby Girl B"), ("Twin 1", "Twin 2"), ("BabyBoy", "BabyGirl")][n % 3]
    return [row | {"first_name": name} for name in names]


def twins(row, other, n):
    return row, row | {name: other[name] for name in ("first_name", "sex")}


def unidentified(row, other, n):
    given, family = [("Jane", "Doe"), ("UNKNOWN", "MALE"), ("Trauma", "Alpha")][n % 3]
    stock = {"address": "1 Hospital Way", "city": "Easton", "zip": "21610", "phone": "555-0100"}
    row = row | stock | {"first_name": given, "last_name": family, "dob": f"19{7 + n % 2}0-01-01"}
    return row, row


def nicknamed(row, other, n):
    formal, short = NICKNAMES[n % 4]
    return row | {"first_name": formal}, moved(row, other) | {"first_name": short}


def married(row, other, n):
    return row, moved(row, other) | {"last_name": other["last_name"], "née": row["last_name"]}


def doubled(row, other, n):
    form = ["{0}-{1}", "{1} {0}", "{1}-{0}", "de {0}"][n % 4]
    return row, row | {"last_name": form.format(row["last_name"], other["last_name"])}


def neighbours_on_default_days(row, other, n):
    stranger = other | {"city": row["city"], "sex": row["sex"]}
    return [each | {"dob": f"198{n % 4}-07-01"} for each in (row, stranger)]


def part_of_date(row, other, n):
    year, month, _ = row["dob"].split("-")
    forms = [year, f"{year}-{month}", f"{month}/{year}", f"{year}-00-00", f"{year}-01-01"]
    return row, row | {"dob": forms[n % 5]}


def unchanged(row, other, n):
    return row, row


def aged(year, dated=False):
    def layout(row):
        seen = year + len(row["address"]) % 9 * dated
        age = seen - int(row["dob"][:4]) - (row["dob"][5:] > "06")
        return undated(bare(row)) | {"age": str(age)} | ({"seen": f"{seen}-06-01"} if dated else {})

    return layout


def numbered(form):
    def layout(row):
        number = str(random.Random(row["dob"]).randrange(10**8, 10**9))
        return undated(bare(row)) | {"ssn": form.format(number[:3], number[3:5], number[5:])}

    return layout


def split_date(row):
    parts = zip(("birth_year", "birth_month", "birth_day"), row["dob"].split("-"), strict=True)
    return undated(bare(row)) | dict(parts)


def spelt_sex(row):
    return without(bare(row), "sex") | {"Gender": {"M": "male", "F": "female"}[row["sex"]]}


def two_surnames(joined):
    def layout(row):
        second = residents()[int(row["dob"][-2:]) * int(row["dob"][5:7])]["last_name"]
        names = {"apellido1": row["last_name"], "apellido2": second}
        return without(row, "last_name") | (
            {"apellidos": " ".join(names.values())} if joined else names
        )

    return lambda row: undated(bare(layout(row)))


def street_apart(row):
    parts = zip(("house_no", "street"), row["address"].split(" ", 1), strict=True)
    return undated(without(row, "address", "phone")) | dict(parts)


def initial(row):
    return without(row, "first_name") | {"initial": row["first_name"][0] + "."}


def swapped(row, other, n):
    return row, row | {"first_name": row["last_name"], "last_name": row["first_name"]}


def sharing(**values):
    return lambda row, other, n: (row | values, other | values | {"last_name": row["last_name"]})


FULL = numbered("{}-{}-{}")
SITUATIONS = {
    "Jr in the surname": Situation(generations("last_name"), False, both(undated)),
    "Jr in its own column": Situation(generations("suffix"), False, both(undated)),
    "Jr in a whole name": Situation(
        generations("last_name"),
        False,
        both(lambda r: undated(whole("{first_name} {last_name}")(r))),
    ),
    "Jr on one record only": Situation(
        lambda row, other, n: (row, row | {"last_name": row["last_name"] + ", Jr."}),
        True,
        both(bare),
    ),
    "twins": Situation(twins, False),
    "twins with no names yet": Situation(twin_babies, False),
    "a name to come": Situation(lambda row, other, n: (row | {"first_name": "Infant"}, row)),
    "unidentified": Situation(unidentified, False),
    "unidentified in a whole name": Situation(
        unidentified, False, both(whole("{last_name}, {first_name}"))
    ),
    "nicknames": Situation(nicknamed, True, both(bare)),
    "nicknames in a whole name": Situation(
        nicknamed, True, both(whole("{first_name} {last_name}"))
    ),
    "maiden name": Situation(married),
    "double surnames": Situation(doubled, True, both(bare)),
    "titles in a given name": Situation(
        lambda row, other, n: (row, row | {"first_name": "Dr. " + row["first_name"]}),
        True,
        both(bare),
    ),
    "surname, comma, given name": Situation(
        unchanged, True, (bare, lambda r: bare(whole("{last_name}, Ms {first_name} J.")(r)))
    ),
    "surname first": Situation(
        unchanged, True, (lambda r: bare(whole("{last_name} {first_name}")(r)), bare)
    ),
    "default days": Situation(neighbours_on_default_days, False, both(bare)),
    "partial dates": Situation(part_of_date, True, both(bare)),
    "date in three columns and in one": Situation(unchanged, True, (split_date, bare)),
    "year of birth": Situation(
        unchanged, True, (bare, lambda r: undated(bare(r)) | {"yob": r["dob"][:4]})
    ),
    "age against birth date": Situation(unchanged, True, (bare, aged(2021))),
    "age at a visit against birth date": Situation(unchanged, True, (bare, aged(2012, dated=True))),
    "ages ten years apart": Situation(unchanged, True, (aged(2011), aged(2021)), files=(2,)),
    "masked number": Situation(unchanged, True, (FULL, numbered("***-**-{2}"))),
    "number masked at its end": Situation(unchanged, True, (FULL, numbered("{0}-{1}-XXXX"))),
    "last four digits alone": Situation(unchanged, True, (FULL, numbered("{2}"))),
    "two surname columns and one": Situation(
        unchanged, True, (two_surnames(False), two_surnames(True)), files=(2,)
    ),
    "an address and its parts": Situation(
        unchanged, True, (street_apart, lambda r: undated(without(r, "phone"))), files=(2,)
    ),
    "only an initial": Situation(unchanged, True, (same, initial), files=(2,)),
    "names swapped": Situation(swapped, True, both(bare)),
    "a stock phone and address": Situation(
        sharing(phone="(555) 555-5555", address="No fixed abode"), False, both(undated)
    ),
    "a care home": Situation(
        sharing(phone="410-555-0142", address="8 Hill Rd", city="Easton", zip="21610"), False
    ),
    "sex in words": Situation(unchanged, True, (bare, spelt_sex), files=(2,)),
}


@pytest.mark.parametrize(
    ("name", "files"), [(name, n) for name, each in SITUATIONS.items() for n in each.files]
)
def test_the_planted_pairs_come_out_right_and_spoil_no_others(name, files):
    planted, others = wrong_share(SITUATIONS[name], files)
    assert planted <= 0.05
    assert others <= 0.15
