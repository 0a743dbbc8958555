"""Kinds of data that the default settings must serve. Each is `case(size, seed)`."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.synthetic import draws, noise
from cutline.synthetic.applicants import applicants
from cutline.synthetic.businesses import businesses
from cutline.synthetic.catalogues import catalogues
from cutline.synthetic.dataset import Dataset
from cutline.synthetic.languages import ARABIC, CHINESE, RUSSIAN, SPANISH
from cutline.synthetic.nationalities import nationalities
from cutline.synthetic.people import changed_register, linked_people, people


def cryptic_columns(size: int = 1000, seed: int = 0) -> Dataset:
    """Headings that say nothing about the contents."""

    def rename(table: pa.Table) -> pa.Table:
        return table.rename_columns([f"V{place:02}" for place in range(table.num_columns)])

    return people(size, seed).reshaped(rename)


def split_date(size: int = 1000, seed: int = 0) -> Dataset:
    """The birth date in three columns, without leading zeros."""

    def split(table: pa.Table) -> pa.Table:
        parts = pc.split_pattern(table["dob"], "-")
        for name, place in (("birth_day", 2), ("birth_month", 1), ("birth_year", 0)):
            part = pc.list_element(parts, place).cast(pa.int32()).cast(pa.string())
            table = table.append_column(name, part)
        return table.drop_columns("dob")

    return people(size, seed).reshaped(split)


def mostly_empty(size: int = 1000, seed: int = 0) -> Dataset:
    """Email on one record in twenty, a rare free-text column, and a column with nothing in it."""
    rng = np.random.default_rng([seed, 2])

    def thin(table: pa.Table) -> pa.Table:
        email = noise.blank(rng, table["email"].combine_chunks(), 0.93)
        notes = draws.pick(rng, draws.words("moved_abroad call_first see_file returned_post"), size)
        table = table.drop_columns("email").append_column("email", email)
        table = table.append_column("notes", noise.blank(rng, notes, 0.98))
        return table.append_column("fax", pa.nulls(size, pa.string()))

    return people(size, seed).reshaped(thin)


def no_birth_date(size: int = 1000, seed: int = 0) -> Dataset:
    """Only the first name tells the members of a household apart."""
    return people(size, seed).reshaped(lambda table: table.drop_columns("dob"))


def mailing_list(size: int = 1000, seed: int = 0) -> Dataset:
    """The whole name in one column, now and then with the surname first, and no birth date."""
    rng = np.random.default_rng([seed, 3])

    def join(table: pa.Table) -> pa.Table:
        first, last = (table[name].combine_chunks() for name in ("first_name", "surname"))
        names = pc.binary_join_element_wise(first, last, " ")
        names = noise.replace(rng, names, 0.1, pc.binary_join_element_wise(last, first, ", "))
        return table.select(["id", "postcode", "city", "email"]).add_column(1, "name", names)

    return people(size, seed).reshaped(join)


CASES: dict[str, Callable[[int, int], Dataset]] = {
    "people": people,
    "two files": linked_people,
    "changed register": changed_register,
    "spanish": partial(people, language=SPANISH),
    "russian": partial(people, language=RUSSIAN),
    "arabic": partial(people, language=ARABIC),
    "chinese": partial(people, language=CHINESE),
    "cryptic columns": cryptic_columns,
    "split date": split_date,
    "mostly empty": mostly_empty,
    "no birth date": no_birth_date,
    "mailing list": mailing_list,
    "businesses": businesses,
    "nationalities": nationalities,
    "applicants": applicants,
    "catalogues": catalogues,
    "few duplicates": partial(people, duplicates=0.01),
    "no duplicates": partial(people, duplicates=0.0),
}
