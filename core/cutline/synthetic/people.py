"""Registers of invented people, as messy as real ones.

People live in households, whose members share a postcode and mostly a surname, and now and then
a birthday or an email address. They are the non-matches that are hard to tell from matches.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from cutline.synthetic import draws, noise
from cutline.synthetic.dataset import Columns, Dataset, columns_of, shuffled, take, with_copies
from cutline.synthetic.languages import ENGLISH, Language


def people(
    size: int = 1000,
    seed: int = 0,
    *,
    duplicates: float = 0.25,
    mess: float = 1.0,
    language: Language = ENGLISH,
) -> Dataset:
    """One register, in which the share `duplicates` of the records repeat a person.

    `mess` scales every rate of error, from 0 for exact copies.
    """
    rng = np.random.default_rng(seed)
    copies = round(size * duplicates)
    originals = _population(rng, size - copies, language)
    register = with_copies(
        rng, "register", originals, copies, lambda rows: _recorded_again(rng, rows, mess, language)
    )
    return register.reshaped(lambda table: _with_gaps(rng, table, mess, language))


def linked_people(
    size: int = 1000,
    seed: int = 0,
    *,
    overlap: float = 0.6,
    mess: float = 1.0,
    language: Language = ENGLISH,
) -> Dataset:
    """A register and a survey of `size` people each. Nobody is in either twice."""
    rng = np.random.default_rng(seed)
    count = 2 * size - round(size * overlap)
    everyone = _population(rng, count, language)
    order = rng.permutation(count)
    listed, asked = order[:size], order[-size:]
    answers = _recorded_again(rng, take(everyone, asked), mess, language)
    register = shuffled(rng, "register", pa.table(take(everyone, listed)), listed)
    survey = shuffled(rng, "survey", pa.table(answers), asked)
    both = Dataset(
        register.tables | survey.tables, np.concatenate([register.entities, survey.entities])
    )
    return both.reshaped(lambda table: _with_gaps(rng, table, mess, language))


def changed_register(size: int = 1000, seed: int = 0) -> Dataset:
    """A later extract of `people`, after a change of system that should raise the drift alarm.

    Email is no longer compulsory, many first names are initials, and there are more slips.
    """
    rng = np.random.default_rng([seed, 1])

    def change(table: pa.Table) -> pa.Table:
        columns = columns_of(table)
        initials = pc.utf8_slice_codeunits(columns["first_name"], 0, 1)
        columns["first_name"] = noise.replace(rng, columns["first_name"], 0.15, initials)
        columns["email"] = noise.blank(rng, columns["email"], 0.6)
        return pa.table(columns)

    return people(size, seed, mess=1.5).reshaped(change)


def _addresses(rng: Generator, size: int, language: Language) -> Columns:
    cities = draws.cities(200, language)
    regions = draws.words(language.regions)
    city = draws.zipf(rng, len(cities), 2, size)
    return {
        "postcode": draws.postcodes(rng, city, lettered=language is ENGLISH),
        "city": cities.take(city),
        "region": regions.take(city % len(regions)),
    }


def _first_names(rng: Generator, size: int, language: Language) -> pa.Array:
    return draws.popular(rng, draws.first_names(3000, language), 6, size)


def _surnames(rng: Generator, size: int, language: Language) -> pa.Array:
    return draws.popular(rng, draws.surnames(20_000, language), 8, size)


def _emails(rng: Generator, first: pa.Array, last: pa.Array, language: Language) -> pa.Array:
    if not language.latin:
        first, last = _first_names(rng, len(first), ENGLISH), _surnames(rng, len(last), ENGLISH)
    return draws.emails(rng, draws.unaccented(first), draws.unaccented(last))


def _population(rng: Generator, size: int, language: Language) -> Columns:
    starts_household = noise.chance(rng, size, 0.7)
    head = np.maximum.accumulate(np.where(starts_household, np.arange(size), 0))

    def shared(values: pa.Array, share: float) -> pa.Array:
        return noise.replace(rng, values, share, values.take(head))

    first = _first_names(rng, size, language)
    last = shared(_surnames(rng, size, language), 0.75)
    address = take(_addresses(rng, size, language), head)
    hours = np.clip(rng.normal(32, 11, size), 0, 70).astype(int)
    return {
        "first_name": first,
        "surname": last,
        "dob": shared(draws.dates(rng.integers(draws.BIRTH_DAYS, size=size)), 0.02),
        "postcode": address["postcode"],
        "city": address["city"],
        "email": shared(_emails(rng, first, last, language), 0.04),
        "region": address["region"],
        "weekly_hours": draws.digits(hours),
    }


def _recorded_again(rng: Generator, person: Columns, mess: float, language: Language) -> Columns:
    """The same people at another time, taken down by someone else."""
    size = len(person["dob"])
    moved = noise.chance(rng, size, 0.15 * mess)
    address = {
        name: pc.if_else(moved, new, person[name])
        for name, new in _addresses(rng, size, language).items()
    }
    last = noise.replace(rng, person["surname"], 0.05 * mess, _surnames(rng, size, language))
    new_email = _emails(rng, person["first_name"], last, language)
    first = noise.shorten(rng, person["first_name"], 0.3 * mess, language.nicknames)
    first, last = (
        noise.mistype(rng, noise.replace(rng, name, 0.3 * mess, draws.unaccented(name)), 0.2 * mess)
        for name in (first, last)
    )
    first, last = noise.swap(rng, first, last, 0.03 * mess)
    born = noise.swap_day_and_month(rng, person["dob"], 0.1 * mess)
    email = noise.replace(rng, person["email"], 0.25 * mess, new_email)
    return {
        "first_name": noise.replace(rng, first, 0.05 * mess, pc.utf8_upper(first)),
        "surname": noise.replace(rng, last, 0.05 * mess, pc.utf8_upper(last)),
        "dob": noise.mistype(rng, born, 0.2 * mess, keep_shape=True),
        "postcode": noise.mistype(rng, address["postcode"], 0.15 * mess, keep_shape=True),
        "city": noise.mistype(rng, address["city"], 0.05 * mess),
        "email": noise.mistype(rng, email, 0.1 * mess),
        "region": address["region"],
        "weekly_hours": noise.replace(
            rng, person["weekly_hours"], 0.6 * mess, draws.pick(rng, person["weekly_hours"], size)
        ),
    }


def _with_gaps(rng: Generator, table: pa.Table, mess: float, language: Language) -> pa.Table:
    """Blanks and placeholders, which strike every record alike; then the language's headings."""
    gaps = {"first_name": 0.03, "surname": 0.02, "dob": 0.06, "postcode": 0.1, "email": 0.3}
    columns = noise.with_gaps(rng, table, {name: share * mess for name, share in gaps.items()})
    columns["dob"] = noise.replace(rng, columns["dob"], 0.02 * mess, "1900-01-01")
    columns["city"] = noise.replace(rng, columns["city"], 0.04 * mess, language.placeholder)
    return pa.table(list(columns.values()), names=language.columns.split())
