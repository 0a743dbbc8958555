"""Readying the kernels before a job stops for each in turn."""

from typing import Any

import numpy as np
import pyarrow as pa

from cutline.compiler.dispatchers import signatures
from cutline.jit import rehearsal
from cutline.runs.job import LinkJob

_PEOPLE = {
    "first_name": ["Ada", "Ada", "Ida", "Eve", "Eve", None],
    "surname": ["Berg", "Berg", "Borg", "Lund", "Lund", "Lund"],
    "dob": ["1980-01-02", "1980-01-02", "1975-11-30", "1991-05-06", "1991-05-06", None],
    "city": ["Oslo", "Oslo", "Oslo", "Bergen", "Bergen", "Bergen"],
}


def warm() -> None:
    """Link a few made-up records, which loads each kernel from the cache or compiles it."""
    LinkJob(pa.table(_PEOPLE), threads=1).score()


def to_compile() -> list[tuple[Any, Any]]:
    """Each kernel that a link calls, with its types, for two processes to take from both ends.

    The large kernels are at the ends, each beside those that share its helpers.
    """
    with rehearsal() as calls, np.errstate(all="ignore"):
        warm()
    place = {
        "sieve": -2,
        "_find_near": -1,
        "weigh_pairs": 1,
        "decide_pairs": 1,
        "measure_survivors": 2,
    }
    return signatures(sorted(calls, key=lambda call: place.get(call.kernel.function.__name__, 0)))
