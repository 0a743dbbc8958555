"""The slips that make two records of one entity differ. Each strikes a share of a column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from cutline.arrays import Bools
from cutline.synthetic.dataset import Columns, columns_of
from cutline.synthetic.draws import words


def chance(rng: Generator, size: int, share: float) -> Bools:
    return rng.random(size) < share


def replace(rng: Generator, values: pa.Array, share: float, other: pa.Array | str) -> pa.Array:
    return pc.if_else(chance(rng, len(values), share), other, values)


def blank(rng: Generator, values: pa.Array, share: float) -> pa.Array:
    return pc.if_else(chance(rng, len(values), share), pa.scalar(None, pa.string()), values)


def with_gaps(rng: Generator, table: pa.Table, shares: dict[str, float]) -> Columns:
    columns = columns_of(table)
    return columns | {name: blank(rng, columns[name], share) for name, share in shares.items()}


def swap(
    rng: Generator, first: pa.Array, second: pa.Array, share: float
) -> tuple[pa.Array, pa.Array]:
    struck = chance(rng, len(first), share)
    return pc.if_else(struck, second, first), pc.if_else(struck, first, second)


def shorten(rng: Generator, names: pa.Array, share: float, nicknames: str) -> pa.Array:
    """Use the nickname, where a name has one."""
    pairs = pc.split_pattern(words(nicknames), ":")
    places = pc.index_in(names, value_set=pc.list_element(pairs, 0))
    return replace(rng, names, share, pc.coalesce(pc.list_element(pairs, 1).take(places), names))


def swap_day_and_month(rng: Generator, dates: pa.Array, share: float) -> pa.Array:
    """Only where the result is still a date."""
    swapped = pc.replace_substring_regex(dates, r"-(\d\d)-(0\d|1[0-2])$", r"-\2-\1")
    return replace(rng, dates, share, swapped)


def mistype(rng: Generator, values: pa.Array, share: float, keep_shape: bool = False) -> pa.Array:
    """Change, drop, double or transpose one character.

    A changed character is the one in that place of another value, so it is of the right script.
    With `keep_shape`, which suits dates and codes, characters are only changed.
    """
    long_enough = np.asarray(pc.fill_null(pc.greater(pc.utf8_length(values), 1), False))
    struck = chance(rng, len(values), share) & long_enough
    if not struck.any():
        return values
    text = np.array(values.filter(struck).to_pylist())
    size, lengths = len(text), np.strings.str_len(text)
    width = int(lengths.max()) + 1
    letters = text.astype(f"U{width}").view(np.uint32).reshape(size, width)

    rows, columns = np.arange(size), np.arange(width)
    place = rng.integers(1, lengths)
    slip = np.zeros(size, int) if keep_shape else rng.integers(4, size=size)
    changed, dropped, doubled, transposed = (slip[:, None] == kind for kind in range(4))
    at = place[:, None]
    source = columns + (dropped & (columns >= at)) - (doubled & (columns > at))
    source += (transposed & (columns == at - 1)).astype(int) - (transposed & (columns == at))
    result = np.take_along_axis(letters, np.minimum(source, width - 1), axis=1)
    donor = rng.integers(size, size=size)
    borrowed = letters[donor, np.minimum(place, lengths[donor] - 1)]
    result[rows, place] = np.where(changed[:, 0], borrowed, result[rows, place])
    typed = pa.array(result.view(f"U{width}").ravel().tolist(), pa.string())
    return pc.replace_with_mask(values, pa.array(struck), typed)
