"""Seeded draws of words, codes and dates, a whole column at a time.

Words follow Zipf's law in Mandelbrot's form: the word of rank k has a share ∝ 1 / (k + offset).
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from cutline.arrays import Ints
from cutline.synthetic.languages import ENGLISH, Language

FIRST_BIRTH = np.datetime64("1930-01-01")
BIRTH_DAYS = 80 * 365


def words(text: str) -> pa.Array:
    return pa.array([word.strip("_").replace("_", " ") for word in text.split()], pa.string())


def join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def listed(parts: Sequence[pa.Array], separator: str = " ") -> pa.Array:
    """Those of the parts that each row has."""
    return pc.binary_join_element_wise(*parts, separator, null_handling="skip")


def digits(numbers: Ints, width: int = 0) -> pa.Array:
    return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")


def pick(rng: Generator, choices: pa.Array, size: int) -> pa.Array:
    return choices.take(rng.integers(len(choices), size=size))


def zipf(rng: Generator, count: int, offset: float, size: int) -> Ints:
    """Ranks, from 0."""
    weights = 1 / (np.arange(1, count + 1) + offset)
    return rng.choice(count, size=size, p=weights / weights.sum())


def popular(rng: Generator, choices: pa.Array, offset: float, size: int) -> pa.Array:
    """Words by Zipf's law, the first being the commonest."""
    return choices.take(zipf(rng, len(choices), offset, size))


def first_names(count: int, language: Language = ENGLISH) -> pa.Array:
    return _vocabulary(language, language.first_names, language.first_endings, count)


def surnames(count: int, language: Language = ENGLISH) -> pa.Array:
    return _vocabulary(language, language.surnames, language.surname_endings, count)


def cities(count: int, language: Language = ENGLISH) -> pa.Array:
    return _vocabulary(language, language.cities, language.city_endings, count)


def _vocabulary(language: Language, common: str, endings: str, count: int) -> pa.Array:
    """Up to `count` distinct words: the common ones, then others built from syllables.

    It takes no seed, so that every sample comes from the same population.
    """
    if not endings:
        return words(common)
    rng, tries = np.random.default_rng(len(common)), 2 * count

    def part(text: str) -> pa.Array:
        return pick(rng, words(text), tries)

    middle = join(part(language.onsets), part(language.vowels))
    built = join(
        part(language.onsets),
        part(language.vowels),
        part(language.codas),
        pc.if_else(rng.random(tries) < 0.3, middle, ""),
        part(endings),
    )
    return pc.unique(pa.concat_arrays([words(common), pc.utf8_capitalize(built)]))[:count]


def dates(days: Ints) -> pa.Array:
    """Days after the first birth, as `YYYY-MM-DD`."""
    return pa.array(FIRST_BIRTH + days.astype("timedelta64[D]")).cast(pa.string())


def postcodes(rng: Generator, areas: Ints, lettered: bool) -> pa.Array:
    """A postcode in each area: `KD12 4RT`, or six digits."""
    size = len(areas)
    if not lettered:
        return join(digits((areas * 37 + 101) % 1000, 3), digits(rng.integers(1000, size=size), 3))
    letters = pa.array(list("ABDEFGHJLNPRSTUWXYZ"))
    base = len(letters)
    district = digits(rng.integers(1, 30, size) + areas // base**2 % 3 * 30)
    outward = join(
        letters.take((areas * 7 + 8) % base), letters.take((areas // base + areas) % base)
    )
    inward = join(digits(rng.integers(10, size=size)), *(pick(rng, letters, size) for _ in "ab"))
    return join(outward, district, " ", inward)


def unaccented(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_normalize(values, "NFKD"), r"\p{Mn}", "")


def emails(rng: Generator, first: pa.Array, last: pa.Array) -> pa.Array:
    """Addresses in reserved domains, made from names in Latin letters."""
    size = len(last)
    given = pc.if_else(
        rng.random(size) < 0.7, join(first, "."), pc.utf8_slice_codeunits(first, 0, 1)
    )
    name = pc.replace_substring(pc.utf8_lower(join(given, last)), "'", "")
    domains = words("example.com example.org example.net post.example mail.example inbox.example")
    return join(name, digits(rng.integers(1, 1000, size)), "@", pick(rng, domains, size))
