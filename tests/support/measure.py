"""The raw value of a metric, to set against other libraries."""

from functools import partial

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.compare.lexicon import Lexicon, Vocabulary, build_lexicon
from cutline.engine.compare.metrics import CODES, metric_of
from cutline.engine.compare.strings import Scratch
from cutline.jit import kernel
from cutline.records.columns import Column
from cutline.records.values import Values
from cutline.spec.levels import MAX_EDITS, METRICS
from cutline.threads import in_order, slices


def measure(column: Column, metric: str, a: Ints, b: Ints, limit: int = MAX_EDITS) -> Floats:
    """The metric of each two value codes, NaN where one is missing.

    An edit distance over `limit` is given as `limit + 1`.
    """
    tokens = partial(Values(None, ()).tokens, [])
    lexicon, (shelf,) = build_lexicon([Vocabulary(column, METRICS[metric].reads, tokens)])
    a, b, out = a.astype(np.int64), b.astype(np.int64), np.empty(len(a))

    def work(part: slice) -> None:
        scratch = Scratch.of(shelf.longest, limit, len(lexicon.weights))
        _measure(CODES[metric], a[part], b[part], shelf.first, limit, lexicon, scratch, out[part])

    list(in_order(work, slices(len(a), 1 << 18)))
    return out


@kernel
def _measure(
    metric: int,
    a: Ints,
    b: Ints,
    first: int,
    limit: int,
    lexicon: Lexicon,
    scratch: Scratch,
    out: Floats,
) -> None:
    for i in range(len(a)):
        if a[i] < 0 or b[i] < 0:
            out[i] = np.nan
        else:
            out[i] = metric_of(metric, first + a[i], first + b[i], limit, lexicon, scratch)
