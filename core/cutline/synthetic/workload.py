"""The speed benchmark's records: people, a tenth of them corrupted copies.

Blocking on a field whose values have shares p yields about n²/2 · Σp² pairs. At a million records:

    surname     200,000 names, offset 140     Σp² = 1.35e-4     65 million
    birth date  80 years, even                Σp² = 3.4e-5      17 million
    postcode    one for every five people     Σp² = 5e-6       2.5 million

after allowing for the copies' slips, so the wide rules (these and email) give about 85 million.
"""

import numpy as np
import pyarrow.compute as pc
from numpy.random import Generator

from cutline.synthetic import draws, noise
from cutline.synthetic.dataset import Columns, Dataset, with_copies


def workload(size: int = 1_000_000, seed: int = 0) -> Dataset:
    """Lower-case `id, first_name, surname, dob, postcode, city, email`, with no placeholders."""
    rng = np.random.default_rng(seed)
    copies = size // 10
    originals = _people(rng, size - copies, max(size // 5, 1))
    return with_copies(rng, "people", originals, copies, lambda rows: _corrupted(rng, rows))


def _people(rng: Generator, size: int, postcodes: int) -> Columns:
    words = draws.first_names(20_000), draws.surnames(200_000), draws.cities(1000)
    first_names, surnames, cities = map(pc.utf8_lower, words)
    first = draws.popular(rng, first_names, 10, size)
    last = draws.popular(rng, surnames, 140, size)
    city_of_postcode = draws.zipf(rng, len(cities), 5, postcodes)
    home = rng.integers(postcodes, size=size)
    return {
        "first_name": first,
        "surname": last,
        "dob": draws.dates(rng.integers(draws.BIRTH_DAYS, size=size)),
        "postcode": pc.utf8_lower(draws.postcodes(rng, city_of_postcode, True)).take(home),
        "city": cities.take(city_of_postcode[home]),
        "email": draws.emails(rng, first, last),
    }


def _corrupted(rng: Generator, person: Columns) -> Columns:
    size = len(person["dob"])
    moved, new_home = noise.chance(rng, size, 0.1), rng.permutation(size)
    postcode, city = (
        pc.if_else(moved, person[name].take(new_home), person[name])
        for name in ("postcode", "city")
    )
    new_email = draws.emails(rng, person["first_name"], person["surname"])
    slipped = {
        "first_name": noise.mistype(rng, person["first_name"], 0.25),
        "surname": noise.mistype(rng, person["surname"], 0.2),
        "dob": noise.mistype(rng, person["dob"], 0.2, keep_shape=True),
        "postcode": noise.mistype(rng, postcode, 0.2, keep_shape=True),
        "city": noise.mistype(rng, city, 0.05),
        "email": noise.mistype(rng, noise.replace(rng, person["email"], 0.15, new_email), 0.15),
    }
    return {name: noise.blank(rng, values, 0.05) for name, values in slipped.items()}
