"""A register of invented people from many countries.

Each country has its own names, and some have few. A given name, a surname and a country that are
each rare in the file are thus common together. Some countries record 1 January for an unknown day.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from cutline.synthetic import draws, noise
from cutline.synthetic.dataset import Columns, Dataset, with_copies

COUNTRIES = 40


def nationalities(size: int = 1000, seed: int = 0, *, duplicates: float = 0.1) -> Dataset:
    """One register, in which the share `duplicates` of the records repeat a person."""
    rng = np.random.default_rng(seed)
    copies = round(size * duplicates)
    data = with_copies(
        rng, "register", _people(rng, size - copies), copies, lambda rows: _entered_again(rng, rows)
    )
    gaps = {"birth_date": 0.25, "nationality": 0.1, "sex": 0.2}
    return data.reshaped(lambda table: pa.table(noise.with_gaps(rng, table, gaps)))


def _people(rng: Generator, size: int) -> Columns:
    country, female = draws.zipf(rng, COUNTRIES, 4, size), rng.random(size) < 0.3
    given = draws.first_names(16_000)[60:]
    family = draws.surnames(42_000)[60:]
    # Neighbours share a language, and every third language has few surnames.
    language = country % 30
    few = language % 3 == 1
    first = 2 * draws.zipf(rng, 200, 2, size) + female
    last = np.where(few, draws.zipf(rng, 80, 1, size), draws.zipf(rng, 1300, 15, size))
    born = draws.dates(rng.normal(14_000, 4_000, size).clip(0, draws.BIRTH_DAYS).astype(int))
    unknown_day = rng.random(size) < np.where(country % 5 == 1, 0.5, 0.003)
    places = draws.cities(200)[30:]
    return {
        "given_name": given.take((language * 400 + first) % len(given)),
        "surname": family.take((language * 1300 + last) % len(family)),
        "birth_date": pc.if_else(
            unknown_day, draws.join(pc.utf8_slice_codeunits(born, 0, 4), "-01-01"), born
        ),
        "sex": pc.if_else(female, "F", "M"),
        "nationality": places.take(country),
    }


def _entered_again(rng: Generator, person: Columns) -> Columns:
    size = len(person["sex"])
    return person | {
        "given_name": noise.mistype(rng, person["given_name"], 0.2),
        "surname": noise.mistype(rng, person["surname"], 0.2),
        "birth_date": noise.mistype(rng, person["birth_date"], 0.08, keep_shape=True),
        "nationality": noise.replace(
            rng, person["nationality"], 0.04, draws.pick(rng, person["nationality"], size)
        ),
    }
