"""A register of invented businesses.

Names are several words in no fixed order, with a legal form that comes and goes. Unrelated firms
share a postcode, as they do in an office block.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from cutline.synthetic import draws, noise
from cutline.synthetic.dataset import Columns, Dataset, take, with_copies

_TRADES = """Builders Consulting Motors Catering Logistics Plumbing Dental_Care Engineering Bakery
    Print_Works Farms Software Roofing Lettings Textiles Pharmacy Joinery Cleaning Travel Foods"""
_FORMS = "Ltd Ltd Ltd Limited LLP PLC &_Co &_Sons Group"
_STREETS = "Road Street Lane Way Park Square"


def businesses(size: int = 1000, seed: int = 0, *, duplicates: float = 0.25) -> Dataset:
    """One register, in which the share `duplicates` of the records repeat a firm."""
    rng = np.random.default_rng(seed)
    copies = round(size * duplicates)
    firms = _firms(rng, size - copies)
    return with_copies(rng, "businesses", firms, copies, lambda rows: _filed_again(rng, rows))


def _premises(rng: Generator, size: int) -> Columns:
    cities = draws.cities(2000)
    city = draws.zipf(rng, 200, 2, size)
    street = draws.join(
        draws.pick(rng, cities, size), " ", draws.pick(rng, draws.words(_STREETS), size)
    )
    buildings = {
        "address": draws.join(draws.digits(rng.integers(1, 200, size)), " ", street),
        "postcode": draws.postcodes(rng, city, lettered=True),
        "city": cities.take(city),
    }
    return take(buildings, rng.integers(size, size=size))


def _firms(rng: Generator, size: int) -> Columns:
    founders = draws.surnames(20_000)
    trades = draws.words(_TRADES)
    trade = draws.zipf(rng, len(trades), 4, size)
    founder = draws.popular(rng, founders, 20, size)
    partners = draws.join(founder, " & ", draws.pick(rng, founders, size))
    form = draws.pick(rng, draws.words(_FORMS), size)
    name = draws.join(
        noise.replace(rng, founder, 0.2, partners), " ", trades.take(trade), " ", form
    )
    phone = draws.join("0", draws.digits(rng.integers(10**9, 2 * 10**9, size)))
    return {
        "business_name": name,
        **_premises(rng, size),
        "phone": noise.blank(rng, phone, 0.25),
        "sector": draws.digits(trade * 431 + 1100, 5),
        "employees": draws.digits(np.ceil(rng.lognormal(1.5, 1.3, size)).astype(int)),
    }


def _filed_again(rng: Generator, firm: Columns) -> Columns:
    size = len(firm["phone"])
    name = firm["business_name"]
    for share, pattern, replacement in (
        (0.3, r" (Ltd|Limited|LLP|PLC)$", ""),
        (0.3, r" Ltd$", " Limited"),
        (0.4, r" & ", " and "),
        (0.08, r"^(\S+) (\pL+)", r"\2 \1"),
        (0.05, r"^(.)", r"The \1"),
    ):
        rewritten = pc.replace_substring_regex(name, pattern, replacement)
        name = noise.replace(rng, name, share, rewritten)
    moved = noise.chance(rng, size, 0.12)
    place = {key: pc.if_else(moved, new, firm[key]) for key, new in _premises(rng, size).items()}
    address = pc.replace_substring(
        pc.replace_substring(place["address"], "Road", "Rd"), "Street", "St"
    )
    staff = np.asarray(firm["employees"].cast(pa.int64())) * rng.lognormal(0, 0.15, size)
    return {
        "business_name": noise.mistype(
            rng, noise.replace(rng, name, 0.2, pc.utf8_upper(name)), 0.2
        ),
        "address": noise.blank(rng, noise.replace(rng, place["address"], 0.5, address), 0.1),
        "postcode": noise.mistype(rng, place["postcode"], 0.1, keep_shape=True),
        "city": noise.blank(rng, place["city"], 0.05),
        "phone": noise.blank(rng, noise.mistype(rng, firm["phone"], 0.1, keep_shape=True), 0.3),
        "sector": noise.replace(rng, firm["sector"], 0.15, draws.pick(rng, firm["sector"], size)),
        "employees": draws.digits(np.rint(staff).astype(int)),
    }
