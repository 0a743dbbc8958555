"""Long numbers that a spreadsheet has rounded. Many different ones then look the same."""

import pyarrow as pa

from cutline.records import text

SCIENTIFIC = r"^\s*\d([.,]\d{1,10})?[eE]\+(1[1-9]|2\d)\s*$"
"""How a spreadsheet saves a number of 12 digits or more, as in `4.10000E+16`."""
REMEDY = "Their digits are lost: export them again from their origin, as text."
DIGITS_KEPT = 15
"""A spreadsheet rounds any number that has more digits."""
SUSPICION = (
    f"Some numbers have more than {DIGITS_KEPT} digits, and a spreadsheet rounds those. If "
    "they are ids, export them again from their origin into cells formatted as text."
)


def rounded_share(column: pa.Array | pa.ChunkedArray) -> float:
    """The share of the values that are in that form, or that have only zeros past 15 digits."""
    sample = text.spread(column[:100_000])
    if not len(sample):
        return 0.0
    long = text.matches(sample, r"^\d{16,}$")
    zeros = long & text.matches(sample, r"^\d{15}0+$")
    cut = zeros if zeros.sum() >= max(5, 0.95 * long.sum()) else False
    return float((text.matches(sample, SCIENTIFIC) | cut).mean())
