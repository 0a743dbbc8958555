"""Keeping a spreadsheet from running a CSV cell as a formula, reversibly.

A cell that starts like a formula is written with an apostrophe before it. So is one that already
starts with apostrophes and a formula, which lets the reader take exactly one off.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools
from cutline.records import text

_FORMULA = r"'*(\s*[-=+@]|[\t\r])"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?(e[-+]?\d+)?$"


def escape(values: pa.Array) -> pa.Array:
    risky = _starting(values, b"'-=+@ \t\r\n", f"^{_FORMULA}")
    if risky.any():
        risky &= ~text.matches(values, _NEGATIVE_NUMBER)
    return text.change(values, risky, lambda some: pc.binary_join_element_wise("'", some, ""))


def unescape(values: pa.Array) -> pa.Array:
    escaped = _starting(values, b"'", f"^'{_FORMULA}")
    return text.change(values, escaped, lambda some: pc.utf8_slice_codeunits(some, 1))


def _starting(values: pa.Array, first_bytes: bytes, pattern: str) -> Bools:
    """The values that match, without running the pattern on those that cannot."""
    _, offsets, data = values.buffers()
    if data is None or not data.size or not len(values):
        return np.zeros(len(values), np.bool_)
    starts = np.frombuffer(offsets, np.int32)[values.offset : values.offset + len(values)]
    wanted = np.zeros(256, np.bool_)
    wanted[list(first_bytes)] = True
    found: Bools = wanted[np.frombuffer(data, np.uint8).take(starts, mode="clip")]
    if found.any():
        found[found] = text.matches(values.filter(pa.array(found)), pattern)
    return found
